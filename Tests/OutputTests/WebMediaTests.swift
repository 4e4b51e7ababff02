import TestSupport
import Testing

/// What a page holds of its inputs, and how it plays sound and events. These join `WebTests` to share its turn.
extension WebTests {
    private static let secret = "Somebody"
    private static let tags =
        "-metadata artist=\(secret) -metadata location=+48.8577+002.2950/ -metadata:s title=\(secret)"

    /// Writes a page's first input to the file `held`, and returns the codec of each track in it.
    private func tracksHeld(by page: WebPage, in folder: Folder) throws -> [String] {
        let start = try #require(page.html.firstRange(of: #"id="input-0">"#)).upperBound
        let held = bytes(ofBase64: String(page.html[start...].prefix { $0 != "<" }))
        for text in [Self.secret, "48.8577", "loci", "x264 - core"] {
            #expect(!held.contains(Array(text.utf8)), "\(text)")
        }
        try Files.write(held, to: folder["held"])
        let question = "ffprobe -v error -show_entries stream=codec_name -of default=nw=1:nk=1 held"
        return try Child(question.split(separator: " ").map(String.init), in: folder).wait().output.lines.map {
            String($0)
        }
        .filter { !$0.isEmpty }
    }

    @Test func aPageHoldsOnlyAVideosPicturesAndPlaysThem() throws {
        let browser = try Chromium()
        let folder = try Folder([
            "a.frag":
                "uniform sampler2D t; void main() { vec4 c = texture2D(t, vec2(0.25, 0.75)); gl_FragColor = vec4(c.rg, c.a, 1); }"
        ])
        // Its top left quarter grows redder from frame to frame.
        let source = "-f lavfi -i color=s=64x64:r=10:d=1,format=rgba,geq=r=20*N*lt(Y\\,32)*lt(X\\,32):g=150:b=60:a=200"
        let matrix = "-vf scale=out_color_matrix=bt709 -colorspace bt709"
        let tagged = "\(matrix) -color_primaries bt709 -color_trc bt709"
        let clips: [(file: String, options: String, codec: String)] = [
            ("a.mp4", "\(tagged) -pix_fmt yuv420p", "h264"), ("b.mp4", "-c:v mpeg4 -q:v 1", "h264"),
            ("c.mp4", "-pix_fmt yuv444p10le", "h264"), ("d.avi", "-c:v ffv1 -pix_fmt yuv444p -s 63x63", "vp9"),
            ("e.webm", "\(tagged) -pix_fmt yuva420p -crf 4", "vp9"), ("f.mov", "-c:v png", "vp9"),
            ("matrix-only.mp4", "\(matrix) -pix_fmt yuv420p", "h264"),
            ("matrix-only.webm", "\(matrix) -pix_fmt yuv420p -crf 4 -an", "vp9"),
            ("untagged-hd.mp4", "-s 720x720 -pix_fmt yuv420p", "h264"),
            ("untagged-hd.webm", "-s 720x720 -pix_fmt yuv420p -crf 4 -deadline realtime -an", "vp9"),
        ]
        for clip in clips {
            try InputTests.ffmpeg(
                "\(source) -f lavfi -i sine=d=2 \(Self.tags) \(clip.options) \(clip.file)", in: folder)
            let scene = try scene(folder["a.frag"], inputs: ["t": folder[clip.file]])
            let page = try WebPage(scene)
            #expect(try tracksHeld(by: page, in: folder) == [clip.codec], "\(clip.file)")
            try browser.open(page.html, options: "time=1.65&size=8x8&panel=0")
            let expected = try scene.render(at(1.65), on: .cpu).picture.rgba(0, 0).map(Int.init)
            let found = try Self.screenshot(browser, PixelSize(1, 1)).rgba(0, 0)
            // 8-bit limited range rounds by up to 2, on the way in and on the way out. The next frame is 20 away.
            #expect(expected[0] > 0 && steps(found, from: expected) <= 4, "\(clip.file): \(found), \(expected)")
        }
    }

    @Test func theFramesThatWereTrimmedOffAClipAreNotInAPage() throws {
        let folder = try Folder(["a.frag": InputTests.show])
        try InputTests.ffmpeg("-f lavfi -i testsrc=s=32x32:r=10:d=1 -pix_fmt yuv420p whole.mp4", in: folder)
        try InputTests.ffmpeg("-ss 0.6 -i whole.mp4 -c copy a.mp4", in: folder)
        _ = try tracksHeld(by: WebPage(scene(folder["a.frag"], inputs: ["t": folder["a.mp4"]])), in: folder)
        #expect(try probe("held", "nb_frames", in: folder) == ["nb_frames": "4"])
    }

    @Test func aPageHoldsOnlyASoundsSamples() throws {
        let browser = try Chromium()
        let folder = try Folder([
            "a.glsl": "void mainImage(out vec4 o, vec2 u) { o = texture(iChannel0, vec2(u.x / iResolution.x, 0.75)); }"
        ])
        try Files.write(Picture.quadrants.png(), to: folder["cover.png"])
        let sounds: [(file: String, options: String, codec: String)] = [
            ("a.mp3", "-i cover.png -map 0 -map 1", "mp3"), ("b.mp3", "-write_xing 0", "mp3"), ("c.ogg", "", "vorbis"),
            ("d.m4a", "", "aac"), ("e.aiff", "", "flac"), ("f.wav", "-ac 6", "flac"),
        ]
        for sound in sounds {
            try InputTests.ffmpeg("-f lavfi -i sine=300:d=1 \(sound.options) \(Self.tags) \(sound.file)", in: folder)
            let scene = try scene(folder["a.glsl"], inputs: ["iChannel0": folder[sound.file]])
            #expect(try tracksHeld(by: WebPage(scene), in: folder) == [sound.codec], "\(sound.file)")
            try Self.expectStill(scene, in: browser)
        }
    }

    @Test func aPageNamesNoFolderAndKeepsNoTextOfAPicture() throws {
        let folder = try Folder()
        let encoder = OutputFormat.png.makeEncoder(size: PixelSize(1, 1), quality: 90)
        let png = try withExtendedLifetime(encoder) {
            try red.withUnsafeBytes { Array(try encoder.encode($0, comment: Self.secret).joined()) }
        }
        try Files.write(png, to: folder["a.png"])
        let header = #"/*{"IMPORTED": {"photo": {"PATH": "\#(folder["a.png"])"}}}*/"#
        try folder.replace("a.fs", with: header + "\nvoid main() { gl_FragColor = IMG_THIS_PIXEL(photo); }")
        let html = try WebPage(scene(folder["a.fs"])).html
        let start = try #require(html.firstRange(of: "data:image/png;base64,")).upperBound
        let held = bytes(ofBase64: String(html[start...].prefix { $0 != "\"" }))
        #expect(try Picture(decoding: held, from: "").rgba(0, 0) == red && !held.contains(Array(Self.secret.utf8)))
        #expect(!html.contains(folder.path))
    }

    @Test func feedbackGoesOnWhileAPagePlays() throws {
        let browser = try Chromium()
        try browser.open(withScene(["a.glsl": trailShader]) { try WebPage($0).html }, options: "size=8x8&panel=0")
        let playing = """
            twinshade.ready.then(async stage => {
              while (stage.frameNumber < 20) await new Promise(requestAnimationFrame);
              return `${stage.frameNumber - stage.player.screen.read()[0]} ${stage.device.gl.getError()}`;
            })
            """
        #expect(try browser.evaluate(playing)?.string == "0 0")
    }

    @Test func anEventLastsForOneFrame() throws {
        let browser = try Chromium()
        let folder = try Folder([
            "a.fs": """
            /*{"INPUTS": [{"NAME": "bang", "TYPE": "event"}], "PASSES": [{"TARGET": "count", "PERSISTENT": true}]}*/
            void main() { gl_FragColor = vec4(bang, IMG_THIS_PIXEL(count).g + float(bang) / 255., 0, 1); }
            """
        ])
        var request = SceneRequest(folder["a.fs"])
        request.keys = try ["bang@0=true", "bang@0.1=true"].map(Keyframes.entry)
        let html = try WebPage(Scene(request)).html
        func shown() throws -> [UInt8] { try Self.screenshot(browser, PixelSize(1, 1)).rgba(0, 0) }
        for (time, expected) in [("0.05", [0, 1]), ("0.1", [255, 2]), ("0.5", [0, 2])] as [(String, [UInt8])] {
            try browser.open(html, options: "time=\(time)&size=8x8&panel=0")
            #expect(try shown().starts(with: expected), "\(time)")
        }
        try browser.open(html, options: "size=8x8")
        try browser.evaluate(
            "twinshade.ready.then(async stage => { while (stage.time < 0.4) await new Promise(requestAnimationFrame); })"
        )
        let played = try shown()
        #expect(played == [0, 2, 0, 255])
        try browser.evaluate("document.getElementById('play').click(); document.querySelector('[name=bang]').click()")
        _ = try shown()
        let triggered = try shown()
        #expect(triggered == [0, 3, 0, 255])
    }

    @Test func aPagePlaysTheSoundPassInStepWithItsClock() throws {
        let folder = try Folder([
            "a.glsl": """
            #iUniform float gain = 0.5
            void mainImage(out vec4 c, vec2 p) { c = vec4(gain); }
            vec2 mainSound(int s, float t) { return vec2(gain * float(s % 1000) / 250. - 0.5, t / 100.); }
            """
        ])
        try #require(try folder.twinshade("export a.glsl --to web -o a.html").errors.isEmpty)
        try folder.twinshade("record a.glsl --set gain=0.25 --duration 30 -o a.wav")
        let browser = try Chromium()
        try browser.open(folder.text("a.html"), options: "time=2&size=8x8&set.gain=0.25")
        // This notes each block as it is queued: the scene time at which it will be heard, and some of its samples.
        let listening = """
            twinshade.ready.then(stage => new Promise(done => {
              const [blocks, start] = [[], AudioBufferSourceNode.prototype.start];
              AudioBufferSourceNode.prototype.start = function (when, offset) {
                const samples = [0, 1, 777, 4095].flatMap(at => [0, 1].map(side => this.buffer.getChannelData(side)[at]));
                const begins = when - offset;
                blocks.push({ samples, place: begins - stage.speaker.origin, heard: stage.time + begins - this.context.currentTime });
                start.call(this, when, offset);
                if (blocks.length === 8) done(blocks);
              };
              for (const id of ['sound', 'play']) document.getElementById(id).click();
            }))
            """
        let answer = try browser.call(
            "Runtime.evaluate",
            ["expression": listening, "awaitPromise": true, "returnByValue": true, "userGesture": true])
        let blocks = try #require(answer["result"]?["value"]?.array)
        let sound = try Sound(path: folder["a.wav"])
        for block in blocks {
            let place = try #require(block["place"]?.number)
            let first = Int((place * Sound.rate).rounded())
            let expected = [0, 1, 777, 4095].flatMap { sound.samples(from: first + $0, count: 1) }
            let found: [Double] = block["samples"]?.array?.compactMap(\.number) ?? []
            // The file rounds to 16 bits.
            #expect(found.count == 8 && zip(found, expected).allSatisfy { abs(32767 * $0 - Double($1)) <= 1 })
            #expect(place > 1.9)
        }
        // The page allows 0.1 s of drift, and the output's latency comes on top.
        #expect(try abs(#require(blocks[0]["heard"]?.number) - #require(blocks[0]["place"]?.number)) < 0.5)
        try browser.evaluate("document.getElementById('play').click()")
        _ = try Self.screenshot(browser, PixelSize(1, 1))
        #expect(try browser.evaluate("twinshade.ready.then(stage => stage.speaker.queued.size)")?.number == 0)
    }

    @Test func aPageReachesChromiumWithNoFile() throws {
        let browser = try Chromium()
        let long = String(repeating: "é", count: 5_000_000)
        try browser.open("<!doctype html><p hidden>\(long)</p>", options: "a=1")
        let state = try browser.evaluate("`${location.href} ${document.querySelector('p').textContent.length}`")
        #expect(state?.string == "about:blank#a=1 5000000")
    }
}
