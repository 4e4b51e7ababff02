import asyncio
import json
import os
import random
import subprocess
import time

import pytest
import pytest_lsp
from conftest import TWINSHADE
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio

COMMON = """#define TWICE(x) (2.0 * (x))
struct Ray { vec3 origin; vec3 direction; };
// How far along.
float reach(Ray ray, float scale) { return length(ray.origin) * scale * iTime; }
"""
IMAGE = """void mainImage(out vec4 colour, in vec2 pixel) {
    /* 😀é */ vec2 uv = pixel / iResolution.xy;
    Ray ray = Ray(vec3(uv, 0.0), vec3(1.0, 0.5, 0.25));
    { float uv = 1.0; ray.origin.z = uv; }
    colour = vec4(TWICE(uv), reach(ray, 2.0), 1.0);
}
"""
UNDEFINED = """uniform vec2 u_resolution;
void main() {
    float x = gl_FragCoord.x / u_resolution.x - 0.5;
    float glow = pow(x, 2.0);
    for (int i = 0; i < 40; i++) glow += 0.001 * sin(glow + float(i));
    gl_FragColor = vec4(glow);
}
"""


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[TWINSHADE, "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient, tmp_path):
    await lsp_client.initialize_session(
        types.InitializeParams(
            capabilities=pytest_lsp.client_capabilities("visual-studio-code"),
            root_uri=tmp_path.as_uri(),
            initialization_options={"size": "64x32"},
        )
    )
    yield
    await lsp_client.shutdown_session()


class Document:
    def __init__(self, client, path, text, saved=None):
        path.write_text(text if saved is None else saved)
        self.client, self.text, self.uri, self.version = client, text, path.as_uri(), 1
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "glsl", 1, text))
        )

    def at(self, marked):
        """The position of the `|` in a piece of the text."""
        before = self.text[: self.text.index(marked.replace("|", "")) + marked.index("|")].split("\n")
        return types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)

    def replace(self, old, new):
        change = types.TextDocumentContentChangePartial(types.Range(self.at("|" + old), self.at(old + "|")), new)
        self.text = self.text.replace(old, new, 1)
        self.version += 1
        self.client.diagnostics.pop(self.uri, None)
        name = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def edited(self, edits):
        lines = [line.encode("utf-16-le") for line in self.text.split("\n")]
        text = "\n".encode("utf-16-le").join(lines)

        def offset(position):
            return sum(len(line) + 2 for line in lines[: position.line]) + 2 * position.character

        for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
            text = text[: offset(edit.range.start)] + edit.new_text.encode("utf-16-le") + text[offset(edit.range.end) :]
        return text.decode("utf-16-le")

    async def diagnostics(self, *codes):
        for _ in range(6000):
            found = self.client.diagnostics.get(self.uri)
            if found is not None and [each.code for each in found] == list(codes):
                return found
            await asyncio.sleep(0.01)
        raise AssertionError(found)

    async def labels(self, marked):
        result = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.at(marked)))
        return {item.label for item in result.items}

    async def hover(self, marked):
        return (await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(marked)))).contents.value

    async def rename(self, marked, name):
        return await self.client.text_document_rename_async(types.RenameParams(self.id, self.at(marked), name))

    async def fixes(self, marked):
        here = types.Range(self.at(marked), self.at(marked))
        parameters = types.CodeActionParams(self.id, here, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(parameters)


@pytest.fixture
def tabs(client, tmp_path):
    folder = tmp_path / "a scène"
    folder.mkdir()
    (folder / "common.glsl").write_text(COMMON)
    return Document(client, folder / "image.glsl", IMAGE), Document(client, folder / "common.glsl", COMMON)


async def test_every_error_of_unsaved_text_is_placed_in_utf16(tabs):
    image, common = tabs
    await common.diagnostics()
    image.replace("pixel / iResolution", "pixle / iResolution")
    image.replace("ray.origin.z", "ray.origin.q")
    first, second = await image.diagnostics("undeclared", "compile")
    assert first.range == types.Range(image.at("|pixle"), image.at("pixle|"))
    assert "did you mean 'pixel'" in first.message and second.range.start.line == 3


async def test_an_include_is_checked_as_its_user_sees_it(client, tmp_path):
    (tmp_path / "lib/deep").mkdir(parents=True)
    main = 'uniform float gain;\n#include "lib/deep/a.glsl"\nvoid main() { gl_FragColor = vec4(loud()); }'
    (tmp_path / "main.frag").write_text(main)
    include = Document(client, tmp_path / "lib/deep/a.glsl", "float loud() { return gain; }\n")
    await include.diagnostics()
    include.replace("gain", "gian")
    await include.diagnostics("undeclared")


async def test_completion_knows_scopes_hosts_members_and_swizzles(tabs):
    image, _ = tabs
    names = await image.labels("|Ray ray")
    assert {"uv", "pixel", "reach", "Ray", "TWICE", "iMouse", "smoothstep"} <= names and "scale" not in names
    assert "ray" not in await image.labels("|vec2 uv") and not any(name.startswith("ts_") for name in names)
    image.replace("reach(ray, 2.0)", "ray.")
    assert await image.labels("ray.|, 1.0") == {"origin", "direction"}
    image.replace("ray., 1.0", "TWICE(normalize(ray.origin).xy)., 1.0")
    assert {"x", "yx", "rg"} <= await image.labels(").|, 1.0") and "z" not in await image.labels(").|, 1.0")
    assert not await image.labels("😀|é")


async def test_navigation_crosses_files(tabs, client):
    image, common = tabs
    for use, definition in [("re|ach(", "|reach"), ("ray.|origin", "|origin"), ("|TWICE", "|TWICE")]:
        [found] = await client.text_document_definition_async(types.DefinitionParams(image.id, image.at(use)))
        assert (found.uri, found.range.start) == (common.uri, common.at(definition))
    parameters = types.ReferenceParams(types.ReferenceContext(False), common.id, common.at("|origin"))
    assert sorted(each.uri for each in await client.text_document_references_async(parameters)) == [
        common.uri,
        image.uri,
    ]
    assert "How far along." in await image.hover("|reach")
    assert "vec3 iResolution" in await image.hover("|iResolution")
    tip = await client.text_document_signature_help_async(types.SignatureHelpParams(image.id, image.at("ray, |2.0")))
    assert (tip.signatures[0].label, tip.active_parameter) == ("float reach(Ray ray, float scale)", 1)
    outline = await client.text_document_document_symbol_async(types.DocumentSymbolParams(common.id))
    assert [each.name for each in outline] == ["TWICE", "Ray", "reach"] and len(outline[1].children) == 2


async def test_rename_follows_scopes_and_refuses_a_clash(tabs, client, tmp_path):
    image, _ = tabs
    renamed = image.edited((await image.rename("vec2 |uv", "place")).changes[image.uri])
    assert renamed.count("place") == 3 and "float uv = 1.0; ray.origin.z = uv;" in renamed
    for marked, name in [("vec2 |uv", "ray"), ("vec2 |uv", "vec3"), ("|iResolution", "size"), ("|mainImage", "go")]:
        with pytest.raises(JsonRpcException):
            await image.rename(marked, name)
    text = "float a = 1.;\n#define B (a + 1.)\nvoid main() {\n#if 0\na++;\n#endif\ngl_FragColor = vec4(B).rgba; }"
    plain = Document(client, tmp_path / "b.frag", text)
    assert plain.edited((await plain.rename("float |a", "zz")).changes[plain.uri]).count("zz") == 3


async def rename_on_disk(client, folder, files, opened, marked, name):
    """Returns the files that the rename has changed, with their new text. Only one of them is open."""
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    document = Document(client, folder / opened, files[opened])
    changes = (await document.rename(marked, name)).changes
    changed = {}
    for path, text in files.items():
        if edits := changes.get((folder / path).as_uri()):
            document.text = text
            changed[path] = document.edited(edits)
    assert len(changed) == len(changes)
    return changed


async def test_rename_reaches_every_closed_user_of_an_include(client, tmp_path):
    user = "void main() { gl_FragColor = vec4(half_(1.0)); }"
    files = {
        "lib/lib.glsl": "float half_(float x) { return 0.5 * x; }",
        "lib/unused.glsl": '#include "lib.glsl"\nfloat quarter(float x) { return half_(half_(x)); }',
        "lib/more.glsl": "float more() { return half_(3.); }",
        "a.frag": '#include "lib/lib.glsl"\n' + user,
        "far/away/b.frag": '#include "../../lib/lib.glsl"\n#include "../../lib/more.glsl"\n' + user,
    }
    stranger = {"own.frag": "float half_(float x) { return x; }\n" + user}
    changed = await rename_on_disk(client, tmp_path, files | stranger, "lib/lib.glsl", "float |half_", "halved")
    assert changed == {path: text.replace("half_", "halved") for path, text in files.items()}


async def test_rename_reaches_passes_and_all_that_is_stored_for_a_scene(client, tmp_path):
    main = "void main() { gl_FragColor = vec4(@); }"
    scene = """{"version": 1, "summary": "gain", // gain
        "parameters": {"@": {"type": "float", "default": 0.8}, "mode": {"choices": ["gain", "loss"]}},
        "values": {"twice": "2 * @ + mode.gain"},
        "passes": [{"fragment": "gain.frag", "if": "@ > 0"},
                   {"fragment": "b.frag", "uniforms": {"@": "@ / 2", "other": ["@"]}}]}"""
    cases = '[{"scene": "s", "set": {"@": 1}}, {"scene": "other.frag", "set": {"gain": 1}}]'
    marked = {
        "s/scene.json": scene,
        "s/gain.frag": "uniform float @;\n" + main,
        "s/b.frag": "uniform float @, other;\n" + main,
        "s/presets.json": '{"version": 1, "presets": {"gain": {"@": "1", "mode": "gain"}}}',
        "s/midi.json": '{"version": 1, "controls": [{"parameter": "@", "osc": "/gain"}]}',
        "s-1.keys.json": '{"version": 1, "keyframes": {"@": [{"time": 0, "value": 1}]}}',
        "twinshade-tests.json": '{"version": 1, "cases": ' + cases + "}",
    }
    strangers = {
        "other.frag": ("uniform float @;\n" + main).replace("@", "gain"),
        "other.frag.presets.json": '{"version": 1, "presets": {"a": {"gain": "1"}}}',
        "other.keys.json": '{"version": 1, "keyframes": {"gain": [{"time": 0, "value": 1}]}}',
    }
    files = {path: text.replace("@", "gain") for path, text in marked.items()} | strangers
    changed = await rename_on_disk(client, tmp_path, files, "s/gain.frag", "float |gain", "level")
    assert changed == {path: text.replace("@", "level") for path, text in marked.items()}


async def test_rename_reaches_a_partner_and_the_macros_of_a_scene(client, tmp_path):
    files = {
        "a.vert": "varying float shade;\nvoid main() { shade = 1.; gl_Position = vec4(0); }",
        "a.frag": "varying float shade;\nvoid main() { gl_FragColor = vec4(shade); }",
    }
    changed = await rename_on_disk(client, tmp_path, files, "a.vert", "float |shade", "light")
    assert changed == {path: text.replace("shade", "light") for path, text in files.items()}
    files = {
        "m/m.frag": "#ifndef STEPS\n#define STEPS 2\n#endif\nvoid main() { gl_FragColor = vec4(STEPS); }",
        "m/scene.json": '{"version": 1, "shader": "m.frag", "defines": {"STEPS": 5}}',
    }
    changed = await rename_on_disk(client, tmp_path, files, "m/m.frag", "define |STEPS", "TURNS")
    assert changed == {path: text.replace("STEPS", "TURNS") for path, text in files.items()}


USES_GAIN = "void main() { gl_FragColor = vec4(gain); }"
ISF_HEAD = '/*{"INPUTS": [{"NAME": "level", "TYPE": "float"}]}*/\n'


@pytest.mark.parametrize(
    ("name", "head", "others", "reason"),
    [
        ("u_time", "", {}, "other parameters"),
        ("level", ISF_HEAD, {}, "level"),
        ("level", "", {"b.frag": '#include "a.fs"\nfloat level;'}, "b.frag"),
        ("level", "", {"b.frag": '#ifdef B\n#include "a.fs"\nfloat b = gain;\n#endif'}, "b.frag"),
        ("level", "", {"a.fs.presets.json": '{"version": 1, "presets": {"a": {"gain": "1"'}, "presets.json"),
        ("level", "", {"b.frag": "uniform float gain;" + USES_GAIN, "k.json": '{"keyframes": {"gain": []}}'}, "k.json"),
    ],
)
async def test_a_rename_that_could_change_a_meaning_is_refused(client, tmp_path, name, head, others, reason):
    files = {"a.fs": head + "uniform float gain;\n" + USES_GAIN} | others
    with pytest.raises(JsonRpcException, match=reason):
        await rename_on_disk(client, tmp_path, files, "a.fs", "float |gain", name)


async def test_colours(tabs, client):
    image, _ = tabs
    [found] = await client.text_document_document_color_async(types.DocumentColorParams(image.id))
    assert found.color == types.Color(1.0, 0.5, 0.25, 1.0)
    parameters = types.ColorPresentationParams(image.id, types.Color(0.0, 1.0, 1 / 3, 1.0), found.range)
    [spelt] = await client.text_document_color_presentation_async(parameters)
    assert "vec3(0.0, 1.0, 0.333));" in image.edited([spelt.text_edit])


async def test_findings_fixes_values_and_costs_are_of_unsaved_text(client, tmp_path):
    shader = Document(client, tmp_path / "a.frag", UNDEFINED, saved="void main() {}")
    [finding] = await shader.diagnostics("pow-negative-base")
    assert finding.range.start == shader.at("|pow")
    values = await shader.hover("pow(|x")
    assert "x = 0.0078125 // pixel 32,16 of 64x32" in values and "-0.49219 to 0.49219" in values
    assert "the last of 40" in await shader.hover("float(|i)") and "0 to 39" in await shader.hover("float(|i)")
    everything = types.Range(types.Position(0, 0), types.Position(99, 0))
    hints = await client.text_document_inlay_hint_async(types.InlayHintParams(shader.id, everything))
    assert max(hints, key=lambda hint: float(hint.label.split("%")[0])).position == shader.at("float(i));|")
    [fix] = await shader.fixes("|pow")
    shader.replace(shader.text, shader.edited(fix.edit.changes[shader.uri]))
    await shader.diagnostics()
    assert not await shader.fixes("|glow") and (tmp_path / "a.frag").read_text() == "void main() {}"


async def test_targets_come_from_the_configuration(client, tmp_path):
    text = "precision highp float;\nvoid main() { float a = 1; gl_FragColor = vec4(a); }\n"
    shader = Document(client, tmp_path / "a.frag", text)
    await shader.diagnostics()
    settings = {"twinshade": {"targets": ["desktop", "webgl1"]}}
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    await shader.diagnostics("implicit-conversion")
    [fix] = await shader.fixes("|float a")
    assert "a = 1.0;" in shader.edited(fix.edit.changes[shader.uri])


@pytest.mark.parametrize(
    "name, text, offered",
    [
        ("a.fs", '/*{"INPUTS": [{"NAME": "gain", "TYPE": "float"}]}*/\nvoid main() { oops; }', {"gain", "TIME"}),
        ("a.glsl", "vec4 transition(vec2 uv) { return oops; }", {"progress", "getToColor"}),
        ("a.fsh", "void main() { gl_FragColor = SKDefaultShading(); oops(); }", {"v_tex_coord"}),
        ("a.frag", '#include "none.glsl"\nuniform float own;\nvoid main() { oops; }', {"own", "u_time"}),
        ("a.comp", "layout(local_size_x = 1) in; shared int own; void main() { oops; }", {"own", "barrier"}),
    ],
)
async def test_each_dialect(client, tmp_path, name, text, offered):
    shader = Document(client, tmp_path / name, text)
    assert offered <= await shader.labels("|oops")
    while not client.diagnostics.get(shader.uri):
        await asyncio.sleep(0.01)
    assert types.DiagnosticSeverity.Error in [each.severity for each in client.diagnostics[shader.uri]]


async def test_an_error_inside_an_export_lies_in_its_string(client, tmp_path):
    code = "void mainImage(out vec4 c, vec2 p) {\n c = oops; }"
    text = json.dumps({"renderpass": [{"type": "image", "inputs": [], "outputs": [], "code": code}]})
    export = Document(client, tmp_path / "a.json", text)
    [error] = await export.diagnostics("undeclared")
    assert error.range == types.Range(export.at("|oops"), export.at("oops|"))


def start(peer, path, text, **options):
    server = peer("lsp", **options)
    server.send({"id": 0, "method": "initialize", "params": {"capabilities": {}}})
    document = {"uri": path.as_uri(), "version": 1, "text": text}
    server.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    return server


def ask(server, method, path, line, character):
    server.count += 1
    position = {"line": line, "character": character}
    parameters = {"textDocument": {"uri": path.as_uri()}, "position": position, "newName": "zz"}
    parameters["range"] = {"start": position, "end": position}
    server.send({"id": server.count, "method": "textDocument/" + method, "params": parameters})
    return server.take(lambda message: message.get("id") == server.count and "method" not in message)


def change(server, path, text):
    parameters = {"textDocument": {"uri": path.as_uri()}, "contentChanges": [{"text": text}]}
    server.send({"method": "textDocument/didChange", "params": parameters})


async def test_broken_text_and_messages_never_end_it(peer, tmp_path):
    path = tmp_path / "unsaved.glsl"
    server = start(peer, path, COMMON + IMAGE)
    for body in [b"{", b"[]", b"\xff\xfe", b'{"id": 7}', b"[" * 5000, b'{"method": "textDocument/didChange"}']:
        server.send(body)
    server.write(b"stray words\r\n\r\nContent-Length: -4\r\n\r\nContent-Length: 99999999999\r\n\r\n")
    assert ask(server, "nonsense", path, 0, 0)["error"]["code"] == -32601
    assert ask(server, "hover", path, "x", None)["error"]["code"] == -32602
    seeded = random.Random(1)
    for _ in range(60):
        text = list(COMMON + IMAGE)
        for _ in range(4):
            place = seeded.randrange(len(text))
            text[place : place + seeded.randrange(12)] = seeded.choice(["", "(", "}", ".", "\n#", "/*", "\r", '"'])
        change(server, path, "".join(text) + "\n#error never run")
        for method in [
            "completion",
            "hover",
            "signatureHelp",
            "references",
            "rename",
            "documentSymbol",
            "documentColor",
        ]:
            ask(server, method, path, seeded.randrange(-1, 12), seeded.randrange(-1, 60))
    change(server, path, COMMON + IMAGE)
    assert "iTime" in ask(server, "hover", path, 3, 73)["result"]["contents"]["value"]


async def test_a_waiting_request_can_be_cancelled(peer, tmp_path):
    path = tmp_path / "a.frag"
    server = start(peer, path, UNDEFINED)
    position = {"line": 0, "character": 0}
    parameters = {"textDocument": {"uri": path.as_uri()}, "range": {"start": position, "end": position}}
    server.send({"id": "slow", "method": "textDocument/inlayHint", "params": parameters})
    server.send({"method": "$/cancelRequest", "params": {"id": "slow"}})
    assert server.take(lambda message: message.get("id") == "slow")["error"]["code"] == -32800


@pytest.mark.skipif("DISPLAY" not in os.environ, reason="it needs a display")
async def test_a_window_follows_unsaved_text_and_its_click_chooses_the_pixel(peer, tmp_path):
    path = tmp_path / "a.frag"
    path.write_text("void main() {\n    float x = gl_FragCoord.x;\n    gl_FragColor = vec4(x);\n}\n")
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(tmp_path)}
    server = start(peer, path, path.read_text().replace("Coord.x", "Coord.x + 1000."), environment=environment)
    log = tmp_path / "log"
    window = subprocess.Popen([TWINSHADE, "run", path, "--size", "640x432"], env=environment, stderr=log.open("w"))

    def eventually(holds):
        deadline = time.time() + 60
        while not holds():
            assert time.time() < deadline, log.read_text()
            time.sleep(0.1)

    def click():
        subprocess.run(["xdotool", "mousemove", "300", "100", "click", "1"], check=True)
        return True

    try:
        eventually(lambda: "loaded" in log.read_text())
        subprocess.run(["xdotool", "mousemove", "300", "90", "key", "i"], check=True)
        eventually(
            lambda: click() and "x = 1300.5 // pixel 300,100 of 640x432" in str(ask(server, "hover", path, 1, 10))
        )
        eventually(lambda: click() and "vec4(1300.5" in log.read_text())
        server.process.kill()
        eventually(lambda: click() and "vec4(300.5" in log.read_text())
    finally:
        window.kill()
        window.wait()
