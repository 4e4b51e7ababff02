"""The window with real controllers and sound servers, none of which needs hardware."""

import array
import json
import math
import os
import socket
import struct
import subprocess
import time
import wave

import pytest
from conftest import TWINSHADE

pytestmark = pytest.mark.skipif("DISPLAY" not in os.environ, reason="it needs a display")

GAIN = "uniform float gain; // = 0 in 0..1\nvoid main() { gl_FragColor = vec4(gain); }"
HEARING = "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(100, 0), 0); }"


def eventually(holds):
    deadline = time.time() + 30
    while not holds():
        assert time.time() < deadline
        time.sleep(0.05)


class Stage:
    def __init__(self, folder):
        self.folder, self.started = folder, []
        own = {"XDG_RUNTIME_DIR": str(folder), "HOME": str(folder), "PULSE_SERVER": f"unix:{folder}/pulse.socket"}
        self.environment = {**os.environ, **own, "JACK_DEFAULT_SERVER": f"test{os.getpid()}"}

    def start(self, *words, **options):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        self.started.append(subprocess.Popen(words, cwd=self.folder, env=self.environment, **options))
        return self.started[-1]

    def run(self, shader, *words):
        (self.folder / "a.glsl").write_text(shader)
        with (self.folder / "errors").open("w") as errors:
            window = self.start(TWINSHADE, "run", "a.glsl", "--size", "64x64", "--log", "a.log", *words, stderr=errors)
        eventually(lambda: self.lines() or window.poll() is not None)
        assert window.poll() is None, (self.folder / "errors").read_text()
        return window

    def says(self, text):
        eventually(lambda: text in (self.folder / "errors").read_text())

    def lines(self):
        log = self.folder / "a.log"
        return [json.loads(line) for line in log.read_text().split("\n")[1:-1]] if log.exists() else []

    def moment_of(self, key, value):
        eventually(lambda: any(line.get(key) == value for line in self.lines()))
        return next(line["at"] for line in self.lines() if line.get(key) == value)

    def play_on(self, seconds):
        end = self.lines()[-1]["at"] + seconds
        eventually(lambda: self.lines()[-1]["at"] > end)

    def replay(self, *words):
        command = [TWINSHADE, "record", "a.glsl", "--replay", "a.log", "--size", "1x1", "-o", "-", *words]
        return list(subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout[::4])

    def start_sound_server(self):
        sockets = f"module-native-protocol-unix socket={self.folder}/pulse.socket auth-anonymous=1"
        sink = "module-null-sink sink_name=t norewinds=1"
        server = self.start("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", sink, "-L", sockets)
        eventually((self.folder / "pulse.socket").exists)
        return server

    def write_tone(self, name, amplitudes):
        """A second at each amplitude, of the sine that falls on bin 100."""
        samples = [int(32767 * a * math.sin(math.tau * 100 * n / 2048)) for a in amplitudes for n in range(44100)]
        with wave.open(str(self.folder / name), "wb") as file:
            file.setparams((1, 2, 44100, 0, "NONE", ""))
            file.writeframes(array.array("h", samples).tobytes())


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path)
    yield stage
    for process in reversed(stage.started):
        process.terminate()
        process.wait()


def test_osc_and_lines_are_logged_and_a_crash_keeps_them(stage):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        port = sender.getsockname()[1]
    window = stage.run(GAIN, "--osc", str(port))
    with open("/proc/net/udp") as sockets:
        assert [line.split()[1] for line in sockets if f":{port:04X} " in line] == [f"0100007F:{port:04X}"]
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for count in range(20000):
            sender.sendto(b"/gain\0\0\0,fff"[: count % 13], ("127.0.0.1", port))
    stage.says("malformed")
    stage.play_on(0.3)
    subprocess.run(["oscsend", "127.0.0.1", str(port), "/gain", "f", "0.2"], check=True)
    first = stage.moment_of("set", {"gain": "0.2"})
    stage.play_on(0.3)
    window.stdin.write(b"gain 1\n")
    window.stdin.flush()
    second = stage.moment_of("set", {"gain": "1"})
    stage.play_on(0.3)
    window.kill()
    window.wait()
    for fps in [10, 50]:
        reds = stage.replay("--fps", str(fps))
        assert reds == [
            255 if n / fps > second - 2e-6 else 51 if n / fps > first - 2e-6 else 0 for n in range(len(reds))
        ]
        assert reds[-1] == 255
    assert stage.start(TWINSHADE, "run", "a.glsl", "--log", "a.log").wait() == 2 and stage.lines()


def test_a_bundle_waits_for_its_time_and_an_edit_makes_the_log_stale(stage):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        port = sender.getsockname()[1]
    window = stage.run(GAIN, "--osc", str(port))
    stage.says("listening for OSC")
    due = time.time() + 1
    message = b"/ga*\0\0\0\0,f\0\0" + struct.pack(">f", 0.5)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        head = b"#bundle\0" + struct.pack(">QI", int((due + 2208988800) * 2**32), len(message))
        sender.sendto(head + message, ("127.0.0.1", port))
    stage.moment_of("set", {"gain": "0.5"})
    assert time.time() >= due
    window.terminate()
    window.wait()
    command = [TWINSHADE, "record", "a.glsl", "--replay", "a.log", "--size", "1x1", "--frames", "1", "-o", "-"]
    for text, is_stale in [(GAIN, False), (GAIN.replace("(gain)", "(1. - gain)"), True)]:
        (stage.folder / "a.glsl").write_text(text)
        errors = subprocess.run(command, cwd=stage.folder, capture_output=True, check=True).stderr
        assert (b"[performance-stale]" in errors) == is_stale


def test_a_midi_device_and_its_server_may_come_and_go(stage):
    controls = {"version": 1, "controls": [{"parameter": "gain", "note": 60}]}
    (stage.folder / "a.glsl.midi.json").write_text(json.dumps(controls))
    stage.run(GAIN, "--midi")
    stage.says("no MIDI device")
    stage.play_on(1)
    assert "jack" not in (stage.folder / "errors").read_text().lower()

    def start_keys():
        server = stage.start("jackd", "--no-realtime", "-d", "dummy")
        assert stage.start("jack_wait", "--wait", "--timeout", "20").wait() == 0
        return server, stage.start("jack_midiseq", "keys", "24000", "0", "60", "8000")

    server, keys = start_keys()
    stage.moment_of("set", {"gain": str(64 / 127)})
    server.terminate()
    server.wait()
    stage.says("has gone")
    keys.kill()
    start_keys()
    heard = sum("set" in line for line in stage.lines())
    eventually(lambda: sum("set" in line for line in stage.lines()) > heard)


def test_what_the_system_plays_is_heard_and_replayed(stage):
    server = stage.start_sound_server()
    stage.write_tone("tone.wav", [0.5])
    stage.run(HEARING, "--input", "iChannel0=system:")
    stage.play_on(0.5)
    stage.start("paplay", "tone.wav").wait()
    stage.play_on(1)
    server.terminate()
    stage.says("cannot listen")
    stage.play_on(0.3)
    reds = stage.replay("--fps", "10")
    assert reds[0] == 0 and reds[-1] == 0 and 8 <= reds.count(255) <= 16, reds


def test_a_sound_server_may_come_and_go(stage):
    stage.run(HEARING, "--input", "iChannel0=system:")
    for losses in [1, 2]:
        eventually(lambda n=losses: (stage.folder / "errors").read_text().count("cannot listen") == n)
        server = stage.start_sound_server()
        start = len(stage.lines())
        eventually(lambda n=start: any(line.get("sound") for line in stage.lines()[n + 4 :]))
        server.terminate()
        server.wait()


def test_a_sound_file_plays_in_step(stage):
    stage.start_sound_server()
    stage.write_tone("a.wav", [0] * 100 + [0.5] * 20)
    with (stage.folder / "heard").open("wb") as heard:
        stage.start("parec", "--device=t.monitor", "--format=s16le", "--latency-msec=20", stdout=heard)
    window = stage.run(HEARING, "--input", "iChannel0=a.wav")

    def loudness():
        heard = (stage.folder / "heard").read_bytes()
        return max(array.array("h", heard[: len(heard) // 4 * 4][-8000:]), default=0)

    stage.play_on(0.5)
    assert loudness() == 0
    for line, holds in [(b"seek 101\n", lambda: loudness() > 8000), (b"pause\n", lambda: loudness() == 0)]:
        window.stdin.write(line)
        window.stdin.flush()
        eventually(holds)


def test_with_no_device_the_scene_runs_on(stage):
    shader = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p) + texture(iChannel1, p); }"
    inputs = ["--input", "iChannel0=microphone:", "--input", f"iChannel1=camera:{stage.folder}/none"]
    stage.run(shader + "\nvec2 mainSound(float t) { return vec2(0); }", *inputs)
    for message in ["cannot listen to the microphone", "cannot use the camera", "cannot play sound"]:
        stage.says(message)
    stage.play_on(0.3)


def test_a_camera_is_read_through_ffmpeg(stage):
    stand_in = stage.folder / "ffmpeg"
    stand_in.write_text(
        '#!/bin/sh\nshift 7\nPATH=${PATH#*:} exec ffmpeg -re -f lavfi -i color=blue:size=8x8,format=rgb24 "$@"\n'
    )
    stand_in.chmod(0o755)
    stage.environment["PATH"] = f"{stage.folder}:{os.environ['PATH']}"
    shader = "uniform sampler2D u_tex0; void main() { gl_FragColor = texture2D(u_tex0, vec2(.5)); }"
    stage.run(shader, "--input", f"u_tex0=camera:{stand_in}", "--no-panel")
    grab = ["ffmpeg", "-v", "error", "-f", "x11grab", "-video_size", "2x2", "-i", os.environ["DISPLAY"] + "+20,20"]
    grab += ["-frames", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    eventually(
        lambda: subprocess.run(grab, capture_output=True).stdout[:3] > b"\0\0\xf0"
        and subprocess.run(grab, capture_output=True).stdout[:2] == b"\0\0"
    )
