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

    @Test func onlyThisRunsFramesAreEncoded() throws {
        let folder = try Folder([
            "bin/sbatch": Self.sbatch, "a.frag": VideoTests.flat,
        ])
        chmod(folder["bin/sbatch"], 0o755)
        let script = Path.join(Path.folder(of: #filePath), "../../tools/slurm-record")
        let environment = ["TWINSHADE": Child.twinshade, "PATH": folder["bin"] + ":" + Machine.variable("PATH")!]
        let entries = "nb_read_frames,color_space,color_primaries,color_transfer"
        for (length, count) in [(["--frames", "9"], "9"), (["--duration", "0.4"], "4")] {
            let words = [script, "2", "100%.mp4", "a.frag", "--size", "32x32", "--fps", "10"] + length
            let outcome = try Child(words, in: folder, environment: environment).wait()
            try #require(outcome.status == 0, "\(outcome.errors)")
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
