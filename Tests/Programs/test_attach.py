"""`twinshade attach` on the small programs and the page in `attached`."""

import contextlib
import functools
import http.server
import json
import os
import queue
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy
import pytest
from conftest import ROOT, TWINSHADE
from test_debug_adapter import Client

SOURCES = Path(__file__).parent / "attached"
WIDTH, HEIGHT = 96, 64
TOO_FEW_SAMPLES = 72
KINDS = {"egl": [], "es": ["-DES"], "glx": ["-DWINDOW", "-lglfw"]}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    @functools.cache
    def build(name, kind="egl"):
        path = folder / f"{name}-{kind}"
        subprocess.run(["clang", SOURCES / f"{name}.c", "-o", path, "-lEGL", "-lGL", *KINDS[kind]], check=True)
        return str(path)

    return build


@pytest.fixture
def work(tmp_path, monkeypatch):
    folder = shutil.copytree(SOURCES, tmp_path / "my game")
    monkeypatch.chdir(folder)
    return folder


def twinshade(*words, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run([TWINSHADE, *map(str, words)], capture_output=True, text=True, timeout=120, env=environment)


def capture(*subject, frame=3, status=0, **variables):
    done = twinshade("attach", "--json", "--capture", "shot", "--frame", frame, *subject, **variables)
    assert done.returncode == status, done.stdout + done.stderr
    assert "harm" not in done.stderr
    return json.loads(done.stdout)


def frames_in(path):
    return numpy.fromfile(path, numpy.uint8).reshape(-1, HEIGHT, WIDTH, 4)


def rendered(*options):
    done = twinshade("record", "shot", "--frames", 1, "-o", "picture.raw", *options)
    assert done.returncode == 0, done.stderr
    return frames_in("picture.raw")[0]


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name + ".new").write_text(text.replace(old, new))
    os.replace(name + ".new", name)


class Running:
    """Twinshade and its program, with the lines that both print."""

    def __init__(self, *words, **variables):
        self.process = subprocess.Popen(
            [TWINSHADE, "attach", *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={**os.environ, **variables},
            start_new_session=True,
        )
        self.lines, self.seen = queue.Queue(), []
        threading.Thread(target=lambda: [self.lines.put(line) for line in self.process.stdout], daemon=True).start()

    def expect(self, *wanted):
        """Each must be in some line since the last call, in any order."""
        recent = []
        while not all(any(text in line for line in recent) for text in wanted):
            try:
                recent.append(self.lines.get(timeout=30))
            except queue.Empty:
                pytest.fail(f"no {wanted} in {recent}")
            self.seen.append(recent[-1])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with contextlib.suppress(ProcessLookupError):
            self.process.terminate()
            os.killpg(self.process.pid, signal.SIGTERM)
        self.process.wait()
        assert not [line for line in self.seen if "harm" in line]


# Reloading


@pytest.mark.parametrize("kind", KINDS)
def test_a_save_shows_with_the_uniforms_kept_and_an_error_leaves_the_last_good_program(built, work, kind):
    with Running("--", built("player", kind), STATUS="7") as running:
        running.expect("255 153 51, 51", "paint.frag")
        edit("paint.frag", "strength * tint,", "tint.zyx,")
        running.expect("51 153 255, 51", "reloaded paint.frag")
        edit("paint.frag", "tint.zyx,", "tint.z, unused, missing,")
        running.expect("paint.frag:8: error", "last good program stays")
        edit("paint.frag", "missing", "0.0")
        running.expect("51 102 0, 51")
        edit("paint.frag", "in vec2 uv;", "in vec2 uv; uniform vec2 undeclared[2];")
        edit("paint.frag", "tint.z, unused,", "undeclared[1],")
        running.expect("204 51 0, 51")
        Path("stop").touch()
        running.expect("done")
        assert running.process.wait(timeout=30) == 7


def test_a_shader_in_a_string_reloads_and_its_errors_have_the_lines_of_its_file(built, work):
    with Running("--", built("player")) as running:
        running.expect("255 153 51, 51", "player.c", "paint.frag")
        edit("player.c", "level = 0.2;", "level = 0.6;")
        running.expect("255 153 51, 153")
        edit("player.c", '"    float level = 0.6;\\n"', '"    float level;\\n"\n    "    level = nothing;\\n"')
        running.expect("player.c:9: error")
        edit("player.c", "nothing", "1.0")
        running.expect("255 153 51, 255")
        edit("player.c", "int frames = 0;", "int frames = 1;")
        running.expect("outside every running shader")
        edit("blur.frag", "0.2", "0.3")
        running.expect("blur.frag: warning: no running shader")


def test_an_edit_says_which_uniforms_get_nothing_and_keeps_its_own_initialiser(built, work):
    edit("paint.frag", "const float", "uniform float")
    with Running("--", built("player")) as running:
        running.expect("255 153 51, 51", "paint.frag")
        edit("paint.frag", "strength = 1.0", "strength = 0.2")
        running.expect("51 31 10, 51")
        edit("paint.frag", "uniform vec3 tint;", "uniform float tint; uniform vec3 brand;")
        edit("paint.frag", "strength * tint", "brand + tint")
        running.expect("no value for brand", "sets tint as another type")


def test_the_program_outlives_twinshade(built, work):
    for options in [[], ["--record", "out.y4m", "--frames", "1000000"]]:
        with Running(*options, "--", built("player")) as running:
            running.expect("255 153 51, 51")
            running.process.kill()
            running.process.wait()
            time.sleep(0.3)
            Path("stop").touch()
            running.expect("done")
            Path("stop").unlink()


def test_nothing_listens_on_the_network(built, work):
    with Running("--", built("player")) as running:
        running.expect("255 153 51, 51")
        sockets = [os.readlink(path) for path in Path(f"/proc/{running.process.pid}/fd").iterdir()]
        numbers = {name[8:-1] for name in sockets if name.startswith("socket:")}
        local = {line.split()[6] for line in Path("/proc/net/unix").read_text().splitlines()}
        assert numbers and numbers <= local


def test_statuses_and_mistakes(built, work):
    assert twinshade("attach", "--", "sh", "-c", "kill -SEGV $$").returncode == 128 + signal.SIGSEGV
    quiet = twinshade("attach", "--", "true")
    assert quiet.returncode == 0 and "not seen to use OpenGL" in quiet.stderr
    early = twinshade("attach", "--capture", "shot", "--frame", 9, "--", built("player"), FRAMES=2)
    assert early.returncode == 2 and "before frame 9" in early.stderr and not Path("shot").exists()
    assert (
        twinshade("attach", "--capture", "shot", "--frame", 9, "--", built("player"), FRAMES=2, STATUS=5).returncode
        == 5
    )
    for words, message in [
        (["--", "no-such-program"], "[missing-program]"),
        ([built("player")], "put -- before a program"),
        (["https://example.invalid/"], "an address on this machine"),
        (["http://localhost@example.invalid/"], "an address on this machine"),
        (["--frames", 3, "--", "true"], "--frames goes with --record"),
        (["--capture", ".", "--", "true"], "is no earlier capture"),
    ]:
        done = twinshade("attach", *words)
        assert done.returncode == 2 and message in done.stderr


# Recording


@pytest.mark.parametrize("kind", KINDS)
def test_a_recording_has_a_fixed_step_and_the_same_bytes_twice(built, work, kind):
    for name in ["a.raw", "b.raw"]:
        done = twinshade("attach", "--record", name, "--frames", 6, "--fps", 5, "--", built("player", kind))
        assert done.returncode == 0 and "harm" not in done.stdout, done.stderr
    frames = frames_in("a.raw")
    assert list(frames[:, -1, 0, 0]) == [0, 51, 102, 153, 204, 255]
    assert list(frames[0, 0, 0]) == [255, 153, 51, 255]
    assert (frames == frames_in("b.raw")).all()


@pytest.mark.parametrize(
    "name", ["f/%02d.png", "f/%02d.jpg", "f/%02d.exr", "v.mp4", "v.webm", "v.mov", "v.gif", "v.y4m"]
)
def test_every_format_holds_every_frame(built, work, name):
    assert twinshade("attach", "--record", name, "--frames", 4, "--fps", 10, "--", built("player")).returncode == 0
    subprocess.run(["ffmpeg", "-v", "error", "-i", name, "-f", "rawvideo", "-pix_fmt", "rgba", "back.raw"], check=True)
    frames = frames_in("back.raw").astype(int)
    assert len(frames) == 4 and abs(frames[:, 4, 4, :3] - [255, 153, 51]).max() < 8


def test_a_program_that_waits_for_time_to_pass_does_not_hang(built, work):
    done = twinshade("attach", "--record", "a.raw", "--frames", 4, "--fps", 10, "--", built("player"), WAIT_MS=20)
    assert done.returncode == 0 and list(numpy.diff(frames_in("a.raw")[1:, -1, 0, 0].astype(int))) in (
        [25, 26],
        [26, 25],
    )
    assert (
        "[late-frame]"
        in twinshade("attach", "--record", "a.raw", "--frames", 4, "--", built("player"), WAIT_MS=50).stderr
    )


def test_a_program_that_ends_early_leaves_its_frames_and_no_whole_video_is_lost(built, work):
    Path("a.raw").write_text("precious")
    done = twinshade("attach", "--record", "a.raw", "--frames", 9, "--", built("player"), FRAMES=3)
    assert done.returncode == 2 and Path("a.raw").read_text() == "precious" and len(frames_in("a.partial.raw")) == 3


# Capturing

EVERYWHERE = [(frame, kind) for frame in ["bloom", "trail", "state"] for kind in KINDS]
DESKTOP = [(frame, "egl") for frame in ["mapped", "multi", "compute", "srgb", "atlas", "unusual", "threads"]]


@pytest.mark.parametrize("frame, kind", EVERYWHERE + DESKTOP)
def test_a_capture_replays_the_recorded_frame_and_agrees_with_the_engine(built, work, frame, kind):
    subject = ["--", built("frames", kind), frame]
    assert capture(*subject)["ok"]
    twinshade("attach", "--record", "own.raw", "--frames", 4, *subject)
    own = frames_in("own.raw")[3].astype(int)
    assert len(numpy.unique(own.reshape(-1, 4), axis=0)) > 5
    # A later frame of the scene is the same one again.
    assert (abs(rendered("--frame", 2) - own) > 2).any(axis=2).mean() < 0.001
    assert json.loads(twinshade("compare", "shot", "--json").stdout)["verdict"] != "mismatch"
    assert twinshade("check", "shot").returncode == 0


@pytest.mark.parametrize("name, number", [("rgb10_a2", 0x8059), ("rgba16", 0x805B), ("r16", 0x822A)])
def test_targets_of_fine_fractions(built, work, name, number):
    assert capture("--", built("frames"), "trail", FORMAT=number)["replay"]["greatest_difference"] <= 1
    assert f'"{name}"' in Path("shot/scene.json").read_text()
    assert json.loads(twinshade("compare", "shot", "--json").stdout)["verdict"] == "ok"


@pytest.mark.parametrize("kind", ["glx", "egl"])
def test_a_multisampled_window(built, work, kind):
    program = [built("frames", kind), "edges"]
    alone = subprocess.run(program, env={**os.environ, "SAMPLES": "4", "FRAMES": "1"}, timeout=60)
    if alone.returncode == TOO_FEW_SAMPLES:
        pytest.skip("the display offers no multisampling, as is so of GLX on Debian 13's Xvfb")
    assert capture("--", *program, SAMPLES=4)["ok"]
    # The background's blue, the triangles', and three shares of each on the edges.
    assert len(numpy.unique(rendered()[:, :, 2])) >= 5
    assert json.loads(twinshade("compare", "shot", "--json").stdout)["verdict"] != "mismatch"


def test_a_capture_holds_only_what_the_frame_used(built, work):
    capture("--", built("frames"), "mapped")
    assert not [path for path in Path("shot").rglob("*") if path.is_file() and b"PASSWORD" in path.read_bytes()]
    capture("--", built("player"))
    assert not [path for path in Path("shot").rglob("*") if path.is_file() and b"packBuffer" in path.read_bytes()]
    assert not Path("shot/buffers/vertices.bin").exists()


def test_what_cannot_be_captured_is_named_and_never_ok(built, work):
    result = capture("--", built("frames"), "fixed", status=1)
    assert result["missing"] == ["fixed-function drawing (glBegin)"] and result["replay"]["differing"] < 6
    for command in ["lint", "compare", "test"]:
        done = twinshade(command, "shot")
        assert done.returncode == 2 and "cannot be called ok" in done.stdout + done.stderr
    result = capture("--", built("frames"), "subroutine", status=1)
    assert "draw 2" in result["missing"][0] and result["replay"]["differing"] > 100 and Path("shot/replay.png").exists()


def test_a_nan_is_followed_back_to_the_users_line_and_fixed_there(built, work):
    capture("--", built("frames"), "bloom")
    finding = json.loads(twinshade("lint", "shot", "--json").stdout)["findings"][0]
    assert (finding["file"], finding["line"], finding["code"]) == ("nan.frag", 5, "pow-negative-base")
    assert "blur.frag:7" in twinshade("trace", "shot", "--pixel", "10,10").stdout
    assert "nan.frag" in twinshade("profile", "shot").stdout
    assert twinshade("fix", "shot", "--unsafe", "--write").returncode == 0
    assert Path("nan.frag").read_text() != (SOURCES / "nan.frag").read_text()
    assert twinshade("lint", "shot").returncode == 0
    assert twinshade("test", "shot", "--update").returncode == 0
    edit("blur.frag", "0.2 *", "0.1 *")
    assert twinshade("test", "shot").returncode == 1


def test_the_debugger_stops_in_the_users_file_and_a_gpus_model_draws(built, work, peer):
    capture("--", built("frames"), "bloom")
    client = Client(
        peer,
        work / "nan.frag",
        [{"line": 6}],
        filters=(),
        program=str(work / "shot"),
        size="96x64",
        **{"pass": "draw 1: nan"},
    )
    assert client.stack() == [("main", 6)] and client.value("glow") == "nan (undefined)"
    # llvmpipe's pow() of a negative base is NaN, and so is NVIDIA's.
    assert list(rendered("--as", "nvidia")[32, 48]) == [0, 0, 0, 255]


def test_fix_edits_a_string_of_the_users_program(built, work):
    capture("--", built("player"))
    assert "player.c:9" in twinshade("lint", "shot").stderr
    assert twinshade("fix", "shot", "--unsafe", "--write").returncode == 0
    subprocess.run(["clang", "player.c", "-o", "fixed", "-lEGL", "-lGL"], check=True)
    capture("--", "./fixed")
    assert twinshade("lint", "shot").returncode == 0


def test_a_capture_stands_alone_and_a_strangers_reads_no_other_file(built, work, tmp_path, monkeypatch):
    capture("--", built("player"))
    picture = rendered()
    shutil.copytree("shot", tmp_path / "elsewhere/shot")
    monkeypatch.chdir(tmp_path / "elsewhere")
    Path("player.c").write_text('static const char *const right = "my secret";')
    assert (rendered() == picture).all()
    said = twinshade("check", "shot")
    assert "[stale-origin]" in said.stderr and "secret" not in said.stdout + said.stderr


def test_a_copy_of_a_capture_has_the_edits_and_none_of_the_programs_source(built, work):
    capture("--", built("player"))
    edit("player.c", "level = 0.2", "level = 0.6")
    assert twinshade("new", "copy", "--from", "shot").returncode == 0
    texts = [path.read_bytes() for path in Path("copy").rglob("*") if path.is_file()]
    assert any(b"level = 0.6" in text for text in texts) and not any(b"player.c" in text for text in texts)


def test_a_stored_capture_of_version_1_opens_whole(work):
    shutil.copytree(ROOT / "Tests/Fixtures/capture-v1", "shot")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "shot/frame.png", "-f", "rawvideo", "-pix_fmt", "rgba", "own.raw"], check=True
    )
    assert (abs(rendered().astype(int) - frames_in("own.raw")[0]) > 2).any(axis=2).mean() < 0.001
    assert twinshade("check", "shot").stderr == ""


def test_the_picture_after_any_draw(built, work):
    capture("--", built("frames"), "state")
    whole, first = rendered(), rendered("--until", 1)
    assert (first != whole).any() and list(first[0, -1]) in ([26, 51, 76, 255], [25, 51, 76, 255], [26, 51, 77, 255])


def test_a_key_captures_the_frame_with_the_edits_in_it(built, work):
    with Running("--capture", "shot", "--", built("player", "glx")) as running:
        running.expect("F12", "255 153 51, 51", "paint.frag")
        edit("paint.frag", "strength * tint", "tint.zyx")
        running.expect("51 153 255, 51")
        edit("paint.frag", "tint.zyx", "broken")
        running.expect("last good program stays")
        subprocess.run(["xdotool", "key", "F12"], check=True)
        assert running.process.wait(timeout=60) == 0
    assert "paint.frag:8: error" in twinshade("check", "shot").stderr
    edit("paint.frag", "broken", "tint.zyx")
    assert list(rendered()[0, 0]) == [51, 153, 255, 255]


# Pages


@contextlib.contextmanager
def served():
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *words):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Quiet) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}/page.html"
        server.shutdown()


def test_a_page_records_the_same_from_a_file_and_from_a_server(work):
    with served() as address:
        for name, page in [("a.raw", "page.html"), ("b.raw", address)]:
            done = twinshade("attach", "--record", name, "--frames", 6, "--fps", 5, page)
            assert done.returncode == 0 and "harm" not in done.stderr, done.stderr
    assert list(frames_in("a.raw")[:, -1, 0, 0]) == [0, 51, 102, 153, 204, 255]
    assert (frames_in("a.raw") == frames_in("b.raw")).all()


def test_a_missing_page_is_named_and_a_dialog_does_not_hang(work):
    with served() as address:
        assert "404" in twinshade("attach", "--capture", "shot", "--frame", 0, address + "x").stderr
    edit("page.html", "<script>", "<script>alert('hello');")
    assert capture("page.html")["ok"]


@pytest.mark.parametrize("kind", ["webgl", "webgl2"])
def test_a_page_is_captured(work, kind):
    assert capture("page.html#" + kind)["ok"]
    assert "page.html:15" in twinshade("trace", "shot", "--pixel", "90,10").stdout


def test_a_page_reloads(work):
    with Running("--capture", "shot", "page.html") as running:
        running.expect("page.frag", "page.html")
        edit("page.frag", "vec4(tint,", "vec4(missing,")
        running.expect("page.frag:6: error")
        edit("page.frag", "missing,", "tint.z, unused, 0.0,")
        running.expect("reloaded page.frag")
        edit("page.html", "level = 0.2", "level = 0.6")
        running.expect("reloaded page.html")
        edit("page.html", "${precision}", "${other}")
        running.expect("outside every running shader")
        edit("page.html", "${other}", "${precision}")
        running.process.send_signal(signal.SIGUSR1)
        assert running.process.wait(timeout=60) == 0
    picture = rendered()
    assert list(picture[0, 0]) == [51, 102, 0, 255] and picture[0, -1, 0] == 153
