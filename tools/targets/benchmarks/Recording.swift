import Diagnostics
import Foundation
import Harness
import Media
import Pixels
import Platform

/// The whole `record` process against stb_image_write on every core, given the same frames for free.
func measureRecording(shader: String?) throws -> Bool {
    let folder = try Folder()
    let frames = 60 * Machine.cores
    func record(_ count: Int) throws -> Child.Outcome {
        try twinshade([
            "record", shader ?? bundledShader("ripples.frag"), "--size", "1920x1080", "--frames", "\(count)", "-o",
            folder["%d.png"],
        ])
    }
    let short = try record(frames)
    let long = try record(4 * frames)
    let rate = Double(4 * frames) / long.seconds
    let baseline = try stbRate(
        frames: (0..<8).map { try Picture(decoding: folder.bytes("\($0 * frames / 8).png"), from: "") }, in: folder)
    print("record, 1080p PNG:   \(rate.fixed(1)) frames/s")
    print("stb_image_write:     \(baseline.fixed(1)) frames/s")
    print("ratio:               \((rate / baseline).fixed(1)) (target 5)")
    print(
        "peak memory:         \(short.peakMegabytes.fixed(0)) MB for \(frames) frames, \(long.peakMegabytes.fixed(0)) MB for \(4 * frames) (target: flat, under 300 on 2 cores)"
    )
    return rate >= 5 * baseline && long.peakMegabytes < 1.1 * short.peakMegabytes
        && (long.peakMegabytes < 300 || Machine.cores > 2)
}

/// Frames a second, in RGBA as glslViewer writes them.
func stbRate(frames: [Picture], in folder: Folder) throws -> Double {
    typealias Write = @convention(c) (UnsafePointer<CChar>, Int32, Int32, Int32, UnsafeRawPointer, Int32) -> Int32
    guard let library = dlopen("libstb.so.0", RTLD_NOW), let symbol = dlsym(library, "stbi_write_png") else {
        throw HarnessFailure("libstb is not installed")
    }
    let write = unsafeBitCast(symbol, to: Write.self)
    let pixels = frames.map(\.bytes)
    let (count, width, height) = (4 * Machine.cores, Int32(frames[0].size.width), Int32(frames[0].size.height))
    let start = Machine.now
    try inParallel(jobs: count) { queue in
        while let job = queue.next() {
            guard write(folder["stb-\(job).png"], width, height, 4, pixels[job % pixels.count], 4 * width) != 0 else {
                throw HarnessFailure("stb_image_write failed")
            }
        }
    }
    return Double(count) / (Machine.now - start)
}
