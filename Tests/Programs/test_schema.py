import json
import re
import subprocess

import jsonschema
import pytest
from conftest import ROOT, TWINSHADE

SCHEMA = json.loads(subprocess.run([TWINSHADE, "generate", "schema"], capture_output=True, check=True).stdout)
PATTERNS = [
    "Shaders/*/*.json",
    "Tests/Fixtures/**/scene.json",
    "Tests/Fixtures/**/*presets.json",
    "Tests/Fixtures/keyframes*",
]
FILES = [path for pattern in [*PATTERNS, "Tests/Fixtures/**/twinshade-tests.json"] for path in ROOT.glob(pattern)]


def test_every_file_that_we_ship_fits():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert len(FILES) > 15
    for path in FILES:
        plain = re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda found: found[1] or "", path.read_text())
        jsonschema.validate(json.loads(re.sub(r",(\s*[]}])", r"\1", plain)), SCHEMA)


def test_it_has_every_key_that_a_reader_allows():
    text = json.dumps(SCHEMA)
    for path in (ROOT / "Sources").rglob("*.swift"):
        for keys in re.findall(r"allow\(\s*keys: ([^)]*)\)", path.read_text()):
            assert [key for key in re.findall(r'"\w+"', keys) if key + ":" not in text] == [], path


@pytest.mark.parametrize(
    "wrong",
    [
        {"version": 2, "shader": "a.frag"},
        {"version": 1, "pases": []},
        {"version": 1, "passes": [{"fragment": "a.frag", "blend": "over"}]},
        {"version": 1, "keyframes": {"zoom": [{"time": 1}]}},
        {"version": 1, "cases": [{"scene": "a.frag", "tolerence": 1}]},
    ],
)
def test_a_slip_does_not_fit(wrong):
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(wrong)


def test_a_file_may_name_its_schema(tmp_path):
    (tmp_path / "a.frag").write_text("void main() { gl_FragColor = vec4(1); }")
    scene = {"$schema": "twinshade.schema.json", "version": 1, "shader": "a.frag"}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    jsonschema.validate(scene, SCHEMA)
    subprocess.run([TWINSHADE, "check", tmp_path], check=True)
