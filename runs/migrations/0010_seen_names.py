from typing import Any

from django.db import migrations


def copy_seen_names(apps: Any, schema_editor: Any) -> None:
    sighting, alias = apps.get_model("runs", "Sighting"), schema_editor.connection.alias
    seen = apps.get_model("bots", "SeenName").objects.using(alias).values_list("bot_id", "part", "name")
    rows = [sighting(bot_id=bot, topic={"tool_calls": "tools"}.get(part, part), name=name) for bot, part, name in seen]
    sighting.objects.using(alias).bulk_create(rows, batch_size=500, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("runs", "0009_request_parts"), ("bots", "0001_initial")]
    run_before = [("bots", "0002_delete_seenname")]

    operations = [migrations.RunPython(copy_seen_names)]
