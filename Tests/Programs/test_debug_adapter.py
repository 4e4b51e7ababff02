import json
import subprocess

import pytest
from conftest import TWINSHADE

SHADER = """#define HALF 0.5
uniform vec2 u_resolution;
struct Hit { float distance; vec2 place; };
float total = 0.0;
float grow(float x, out int calls) {
    total += x;
    calls = 1;
    return 2.0 * x;
}
void main() {
    const float gain = 3.0;
    vec2 uv = gl_FragCoord.xy / u_resolution;
    float sums[4];
    int calls;
    for (int i = 0; i < 4; i++) {
        sums[i] = grow(float(i), calls);
    }
    Hit hit = Hit(sums[3], uv);
    { float uv = 7.0;
      total += uv; }
    gl_FragColor = vec4(hit.place, gain * total, 1.0);
}
"""


class Client:
    def __init__(self, peer, path, breakpoints=(), filters=("undefined",), **launch):
        self.peer, self.path = peer("dap"), str(path)
        assert self.ask("initialize", adapterID="twinshade")["supportsStepBack"]
        self.event("initialized")
        self.launched = self.reply("launch", **{"program": self.path, "size": "8x4", **launch})
        if self.launched["success"]:
            self.placed = self.stop_at(*breakpoints)
            self.ask("setExceptionBreakpoints", filters=list(filters))
            self.ask("configurationDone")
            self.first = self.arrival()

    def reply(self, command, **arguments):
        self.peer.count += 1
        self.peer.send({"seq": self.peer.count, "type": "request", "command": command, "arguments": arguments})
        return self.peer.take(lambda message: message.get("request_seq") == self.peer.count)

    def ask(self, command, **arguments):
        reply = self.reply(command, **arguments)
        assert reply["success"], reply["message"]
        return reply.get("body")

    def event(self, *names):
        return self.peer.take(lambda message: message.get("event") in names)["body"]

    def arrival(self):
        return self.event("stopped", "terminated")

    def stop_at(self, *breakpoints):
        return self.ask("setBreakpoints", source={"path": self.path}, breakpoints=list(breakpoints))["breakpoints"]

    def stack(self):
        return [(frame["name"], frame["line"]) for frame in self.ask("stackTrace", threadId=1)["stackFrames"]]

    def lines(self, *commands):
        reached = []
        for command in commands:
            self.ask(command, threadId=1)
            reached.append(self.stack()[0][1] if self.arrival() else "end")
        return reached

    def children(self, reference):
        return {each["name"]: each for each in self.ask("variables", variablesReference=reference)["variables"]}

    def scope(self, name, frame=1):
        [scope] = [each for each in self.ask("scopes", frameId=frame)["scopes"] if each["name"] == name]
        return {name: each["value"] for name, each in self.children(scope["variablesReference"]).items()}

    def value(self, expression, frame=1):
        return self.ask("evaluate", expression=expression, frameId=frame)["result"]


@pytest.fixture
def shader(tmp_path):
    (tmp_path / "a.frag").write_text(SHADER)
    return tmp_path / "a.frag"


def test_steps_go_in_over_out_and_back(peer, shader):
    client = Client(peer, shader, [{"line": 12}], pixel=[2, 0])
    assert client.first["reason"] == "breakpoint" and client.stack() == [("main", 12)]
    client.stop_at({"line": 18})
    client.lines("continue")
    client.stop_at()
    assert client.lines("stepBack", "stepBack", "stepBack", "stepBack") == [15, 16, 15, 16]
    assert client.scope("Locals")["sums"] == "float[4](0, 2, unset, unset)"
    assert client.lines("stepIn", "next", "next", "next") == [6, 7, 8, 9]
    assert client.stack() == [("grow", 9), ("main", 16)]
    assert client.scope("Locals") == {"x": "2", "calls": "1", "return": "4"}
    assert client.scope("Locals", frame=2)["i"] == "2" and client.scope("Globals")["total"] == "3"
    assert client.lines("stepBack", "stepBack", "stepBack") == [8, 7, 6] and client.scope("Globals")["total"] == "1"
    assert client.lines("stepOut", "next", "next", "next", "continue") == [15, 16, 15, 18, "end"]
    assert "stores (0.3137, 0.8745, 1, 1)" in client.event("output")["output"]


def test_breakpoints_have_conditions_and_work_backwards(peer, shader):
    wanted = [
        {"line": 6, "condition": "x > HALF && total != 1.0"},
        {"line": 17},
        {"line": 7, "condition": "y"},
        {"line": 99},
    ]
    client = Client(peer, shader, wanted)
    assert [(each["verified"], each["line"]) for each in client.placed] == [
        (True, 6),
        (True, 18),
        (False, 7),
        (False, 99),
    ]
    assert "'y' is not declared" in client.placed[2]["message"]
    assert client.value("x") == "1" and client.lines("continue") == [6] and client.value("x") == "3"
    assert client.lines("continue", "reverseContinue", "reverseContinue") == [18, 6, 6] and client.value("x") == "1"
    client.stop_at({"line": 16, "hitCondition": "3"})
    assert client.lines("continue") == [16] and client.value("i") == "2"


def test_variables_and_watches(peer, shader):
    client = Client(peer, shader, [{"line": 20}, {"line": 21}], pixel=[2, 0])
    assert client.scope("Locals")["uv"] == "7" and client.scope("Locals")["gain"] == "3"
    client.lines("continue")
    assert client.value("uv") == "vec2(0.3125, 0.875)" and "i" not in client.scope("Locals")
    assert client.scope("Uniforms") == {"u_resolution": "vec2(8, 4)"}
    assert client.scope("Globals")["gl_FragCoord"] == "vec4(2.5, 3.5, 0.5, 1)"
    hit = client.children(client.ask("evaluate", expression="hit")["variablesReference"])
    assert client.children(hit["place"]["variablesReference"])["y"]["value"] == "0.875"
    assert client.value("hit.distance * gain + sums[1] + gl_FragCoord.x") == "22.5"
    assert client.value("vec2(grow(HALF, calls), total)") == "vec2(1, 13.5)" and client.value("total") == "13"
    assert client.value("Hit(1.0, uv.yx)") == "{distance: 1, place: vec2(0.875, 0.3125)}"
    for broken in ["i", "uv +", "1; }", ""]:
        assert not client.reply("evaluate", expression=broken)["success"]


def test_a_launch_may_compute_as_a_gpu_does(peer, tmp_path):
    path = tmp_path / "a.frag"
    path.write_text("uniform int z;\nvoid main() {\n  int q = 7 / z;\n  gl_FragColor = vec4(q);\n}\n")
    client = Client(peer, path, [{"line": 4}], filters=(), **{"as": "nvidia"})
    assert client.value("q").startswith("-1")


def test_it_stops_at_the_first_undefined_value(peer, tmp_path):
    path = tmp_path / "a.glsl"
    path.write_text(
        "void mainImage(out vec4 c, vec2 p) {\n    float a = 1.;\n    for (int i = 0; i < 300; i++)\n"
        "        a += sqrt(200. - float(i) + iTime);\n    c = vec4(a);\n}\n"
    )
    client = Client(peer, path, time=2)
    assert client.first["reason"] == "exception" and "sqrt-negative" in client.first["text"]
    assert client.stack() == [("mainImage", 4)] and client.value("i") == "203" and "undefined" in client.value("a")
    assert Client(peer, path, filters=[]).first == {}


def test_a_vertex_and_an_invocation(peer, tmp_path):
    files = {
        "a.vert": "in vec4 a_position;\nvoid main() {\n    gl_Position = 0.5 * a_position;\n}\n",
        "a.frag": "void main() { gl_FragColor = vec4(1); }",
        "a.comp": "layout(local_size_x = 4) in;\nbuffer data { uint words[]; };\nshared uint tile[4];\nvoid main() {\n"
        "    uint i = gl_LocalInvocationID.x;\n    tile[i] = 10u * i;\n    barrier();\n"
        "    words[gl_GlobalInvocationID.x] = tile[3u - i];\n}\n",
    }
    passes = [{"compute": "a.comp", "groups": [2]}, {"name": "draw", "vertex": "a.vert", "fragment": "a.frag"}]
    files["scene.json"] = json.dumps({"version": 1, "buffers": {"data": {"bytes": 32}}, "passes": passes})
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    client = Client(peer, tmp_path / "a.vert", [{"line": 4}], vertex=0)
    assert client.value("gl_Position") == "vec4(-0.5, -0.5, 0, 0.5)" and client.value("gl_Position.x * 2.") == "-1"
    client = Client(peer, tmp_path / "a.comp", [{"line": 9, "condition": "i == 1u"}], invocation=[5, 0, 0])
    assert client.scope("Memory") == {"tile[1]": "10", "tile[2]": "20", "words[5]": "20"}
    assert client.value("gl_GlobalInvocationID.x + i") == "6"
    assert "other invocations" in client.reply("evaluate", expression="tile[0]")["message"]


def test_a_built_in_scene_gives_its_source(peer):
    client = Client(peer, "julia", stopOnEntry=True)
    source = client.ask("stackTrace", threadId=1)["stackFrames"][0]["source"]
    assert (
        client.first["reason"] == "entry" and client.ask("source", sourceReference=source["sourceReference"])["content"]
    )


@pytest.mark.parametrize(
    "launch, message",
    [({"pixel": [8, 0]}, "outside"), ({"pixel": "1,1"}, "[x, y]"), ({"program": "/none.frag"}, "no such file")],
)
def test_a_bad_launch_says_why_and_the_adapter_goes_on(peer, shader, launch, message):
    client = Client(peer, shader, **launch)
    assert message in client.launched["message"]
    client.peer.send(b"{")
    assert not client.reply("next")["success"] and client.reply("launch", program=str(shader), size="8x4")["success"]


def test_a_launch_without_debugging_runs_to_its_end(peer, tmp_path):
    (tmp_path / "a.frag").write_text("uniform float u_time;\nvoid main() {\ngl_FragColor = vec4(sqrt(cos(u_time))); }")
    client = Client(peer, tmp_path / "a.frag", [{"line": 3}], time=3, noDebug=True, stopOnEntry=True)
    assert client.first == {} and not client.placed[0]["verified"]
    assert client.event("exited") == {"exitCode": 0}


def test_relative_paths_start_from_cwd(peer, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/half.glsl").write_text("#define HALF .5")
    (tmp_path / "red.frag").write_text("void main() { gl_FragColor = vec4(1, 0, 0, 1); }")
    subprocess.run([TWINSHADE, "render", "red.frag", "--size", "2x2", "-o", "red.png"], cwd=tmp_path, check=True)
    (tmp_path / "a.frag").write_text(
        '#include "half.glsl"\nuniform sampler2D u_tex0, u_tex1;\n'
        "void main() { gl_FragColor = texture2D(u_tex0, vec2(0)) * HALF * texture2D(u_tex1, vec2(0)); }"
    )
    inputs = {"u_tex0": "red.png", "u_tex1": "scene:red.frag"}
    client = Client(peer, "a.frag", cwd=str(tmp_path), include="lib", input=inputs)
    assert "stores (0.502, 0, 0, 0.502)" in client.event("output")["output"]


def start_bare(peer, **capabilities):
    client = Client.__new__(Client)
    client.peer = peer("dap")
    client.ask("initialize", adapterID="twinshade", **capabilities)
    return client


def test_paths_may_be_uris_and_lines_may_count_from_zero(peer, tmp_path):
    path = tmp_path / "a b.frag"
    path.write_text(SHADER)
    client = start_bare(peer, pathFormat="uri", linesStartAt1=False, columnsStartAt1=False)
    client.ask("launch", program=path.as_uri(), size="8x4")
    [placed] = client.ask("setBreakpoints", source={"path": path.as_uri()}, lines=[5])["breakpoints"]
    client.ask("configurationDone")
    assert client.arrival()["hitBreakpointIds"] == [placed["id"]]
    frame = client.ask("stackTrace", threadId=1)["stackFrames"][0]
    assert (frame["source"]["path"], frame["line"], frame["column"]) == (path.as_uri(), 5, 4)


def test_a_slow_launch_holds_nothing_up(peer, tmp_path):
    (tmp_path / "a.comp").write_text(
        "#version 450\nlayout(local_size_x = 1024) in; buffer B { uint v; };\n"
        "void main() { while (atomicAdd(v, 2u) != 7u) barrier(); }"
    )
    (tmp_path / "b.frag").write_text("void main() { gl_FragColor = vec4(1); }")
    passes = [{"compute": "a.comp", "groups": 1}, {"fragment": "b.frag"}]
    (tmp_path / "scene.json").write_text(json.dumps({"version": 1, "buffers": {"B": {"bytes": 4}}, "passes": passes}))
    client = start_bare(peer)
    client.path = str(tmp_path / "a.comp")
    client.peer.send({"seq": 99, "type": "request", "command": "launch", "arguments": {"program": client.path}})
    assert client.stop_at({"line": 3})[0]["reason"] == "pending"
    client.ask("terminate")
    assert client.peer.take(lambda message: message.get("request_seq") == 99)["message"] == "cancelled"
    client.event("terminated")
