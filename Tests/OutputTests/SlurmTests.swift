import Glibc
import TestSupport
import Testing

@Suite struct SlurmTests {
    /// Runs a job, or each task of an array, before it returns.
    static let sbatch = """
        #!/bin/sh
        tasks=1
        while [ "$1" != /dev/stdin ]; do
            [ "$1" != --array ] || tasks=${2#1-}
            shift
        done
        shift
        cat >job
        for task in $(seq "$tasks"); do
            SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=$tasks sh job "$@" >&2 || exit
        done
        echo 1
        """

    private func submit(_ words: [String], in folder: Folder) throws {
        try folder.replace("bin/sbatch", with: Self.sbatch)
        chmod(folder["bin/sbatch"], 0o755)
        let environment = ["TWINSHADE": Child.twinshade, "PATH": folder["bin"] + ":" + Machine.variable("PATH")!]
        let outcome = try Child([projectRoot + "/tools/slurm-record"] + words, in: folder, environment: environment)
            .wait()
        try #require(outcome.status == 0, "\(outcome.errors)")
    }

    @Test func theVideoHasTheScenesSound() throws {
        let folder = try Folder([
            "a.glsl":
                "void mainImage(out vec4 c, vec2 p) { c = vec4(1); } vec2 mainSound(float t) { return vec2(0.5); }"
        ])
        let line = "2 a.mp4 a.glsl --supersample 2 --size 16x16 --depth=8 --fps 10 --small --frames 5"
        try submit(line.split(separator: " ").map(String.init), in: folder)
        #expect(try probe("a.mp4", "duration", in: folder, stream: "a") == ["duration": "0.500000"])
        // AAC is lossy, by far less than this.
        #expect(try abs(Sound(path: folder["a.mp4"]).volume(at: 0.3, channel: 0) - 0.5) < 0.01)
    }

    @Test func onlyThisRunsFramesAreEncoded() throws {
        let folder = try Folder(["a.frag": VideoTests.flat])
        let entries = "nb_read_frames,color_space,color_primaries,color_transfer"
        for (length, count) in [(["--frames", "9"], "9"), (["--duration", "0.4"], "4")] {
            try submit(["2", "100%.mp4", "a.frag", "--size", "32x32", "--fps", "10"] + length, in: folder)
            #expect(
                try probe("100%.mp4", entries, in: folder) == [
                    "nb_read_frames": count, "color_space": "bt709", "color_primaries": "bt709",
                    "color_transfer": "bt709",
                ])
        }
        #expect(folder.names(in: "100%.mp4.frames").count { $0.hasSuffix(".png") } == 9)
        let found = try VideoReader(Video(path: folder["100%.mp4"])).picture(frame: 3).rgba(16, 16)
        // 8-bit limited range rounds by up to 2, and the codec by 1 more.
        #expect(steps(found, from: [26, 204, 51]) <= 3, "\(found)")
    }
}
