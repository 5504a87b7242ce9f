"""A Tripdeck validator in Python: no new `print` calls outside the files that may have them.

    pip install componentize-py
    componentize-py --wit-path ../../../wit --world validator componentize --stub-wasi app --output no-print.wasm
    tripdeck plugin test --component no-print.wasm
"""

import re
from fnmatch import fnmatchcase

from wit_world import exports
from wit_world.exports.about import Manifest, Setting, SettingKind_Texts
from wit_world.exports.validation import Finding, Severity
from wit_world.imports.types import Value_Texts

PRINT = re.compile(r"\s*print\(")


class About(exports.About):
    def describe(self):
        allowed = Setting("allowed", "Files that may print", SettingKind_Texts(), Value_Texts(["scripts/*"]))
        return Manifest("no-print", "0.1.0", "Keeps print calls out of Python code", [allowed], [])

    def check_settings(self, settings):
        pass


class Validation(exports.Validation):
    def check_document(self, context, document):
        return []

    def check_diff(self, context, diff):
        allowed = dict(context.settings.values)["allowed"].value
        return [
            Finding(Severity.ERROR, file.path, number, "This prints.", "Use the logging module.")
            for file in diff.files
            if file.path.endswith(".py") and not any(fnmatchcase(file.path, glob) for glob in allowed)
            for hunk in file.hunks
            for number, line in enumerate(hunk.added.split("\n"), hunk.new_start)
            if PRINT.match(line)
        ]
