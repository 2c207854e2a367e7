"""The German catalogue's upkeep, without gettext: python -m tests.runs.portal.catalogue

It adds new texts to the .po file for translating, drops unused ones, and compiles the .mo file.
"""

import ast
import os
import re
from pathlib import Path

import django
import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[3]
SOURCE = ROOT / "runs/locale/de/LC_MESSAGES/django.po"
COMPILED = SOURCE.with_suffix(".mo")

_CALL = re.compile(r"""gettext\((u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*")\)""")


def texts_in_use():
    texts = []
    for path in sorted((ROOT / "templates/portal").glob("*.html")):
        texts += map(ast.literal_eval, _CALL.findall(templatize(path.read_text(encoding="utf-8"))))
    for path in sorted((ROOT / "runs/portal").rglob("*.py")):
        texts += (
            node.args[0].value
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_"
        )
    return list(dict.fromkeys(texts))


def update():
    catalogue = polib.pofile(str(SOURCE))
    known = {entry.msgid: entry.msgstr for entry in catalogue}
    catalogue[:] = [
        polib.POEntry(msgid=text, msgstr=known.get(text, "")) for text in texts_in_use()
    ]
    catalogue.save()
    catalogue.save_as_mofile(str(COMPILED))
    for entry in catalogue.untranslated_entries():
        print("To translate:", entry.msgid)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    update()
