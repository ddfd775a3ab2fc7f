from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0008_upkeep"),
    ]

    operations = [
        migrations.CreateModel(
            name="RequestPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("whole", models.CharField(max_length=64)),
                ("part", models.CharField(db_index=True, max_length=64)),
            ],
        ),
        migrations.AlterModelOptions(
            name="turnresult",
            options={"ordering": ["repeat", "attempt", "position"]},
        ),
        migrations.RemoveConstraint(
            model_name="turnresult",
            name="one_turn_result",
        ),
        migrations.RemoveField(
            model_name="turnresult",
            name="step",
        ),
        migrations.AddConstraint(
            model_name="turnresult",
            constraint=models.UniqueConstraint(
                fields=("result", "repeat", "attempt", "position"), name="one_turn_result"
            ),
        ),
        migrations.AddConstraint(
            model_name="requestpart",
            constraint=models.UniqueConstraint(fields=("whole", "part"), name="one_request_part"),
        ),
    ]
