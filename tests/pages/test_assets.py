import gzip
import re
from urllib.parse import urljoin

import pytest
from django.template.loader import get_template
from django.templatetags.static import static

from studio.lib import assets


def fetch(client, url):
    answer = client.get(url, headers={"Accept-Encoding": "gzip"})
    assert answer.status_code == 200, url
    return answer, b"".join(answer.streaming_content)


def scripts_of(source):
    return [static(name) for name in re.findall(r"<script[^>]*{% static '([^']+)' %}", source)]


def test_static_files_come_compressed_and_may_be_kept_for_good(client, settings):
    answer, body = fetch(client, static("vendor/htmx.min.js"))
    assert gzip.decompress(body) == (settings.BASE_DIR / "static/vendor/htmx.min.js").read_bytes()
    assert "immutable" in answer["Cache-Control"] and answer["Vary"] == "Accept-Encoding"
    assert "Content-Encoding" not in client.get(static("vendor/htmx.min.js"))
    assert "Content-Encoding" not in fetch(client, static("vendor/inter.woff2"))[0]


def test_a_change_to_any_static_file_gives_them_all_new_addresses(settings, tmp_path):
    settings.STATICFILES_DIRS = [tmp_path]
    prefixes = []
    for code in ("one", "two", "one"):
        (tmp_path / "imported.js").write_text(code)
        prefixes.append(assets.prefix.__wrapped__())
    assert prefixes[0] == prefixes[2] != prefixes[1]


@pytest.mark.parametrize("has_editor", [False, True])
def test_only_pages_with_a_code_editor_load_over_100_kb_of_scripts(client, settings, has_editor):
    """The agents' editors have CodeMirror, and the API reference has Swagger UI's."""
    folder, sizes = settings.BASE_DIR / "templates", {}
    on_every_page = scripts_of(get_template("base.html").template.source)
    for file in folder.rglob("*.html"):
        name, own = str(file.relative_to(folder)), scripts_of(file.read_text())
        if own and (name in ("agents/editor.html", "api/reference.html")) == has_editor:
            waiting, loaded = [*on_every_page, *own], {}
            while waiting:
                if (url := waiting.pop()) not in loaded:
                    answer, body = fetch(client, url)
                    code = gzip.decompress(body) if "Content-Encoding" in answer else body
                    loaded[url] = len(body)
                    imports = re.findall(r'(?:from |import\W?)"(\.[^"]+\.js)"', code.decode())
                    waiting += [urljoin(url, path) for path in imports]
            sizes[name] = sum(loaded.values())
    assert sizes and all((size > 100_000) == has_editor for size in sizes.values()), sizes
