import Diagnostics

extension PixelSize {
    private static let named = [
        "360p": "640x360", "480p": "854x480", "720p": "1280x720", "1080p": "1920x1080", "1440p": "2560x1440",
        "2160p": "3840x2160", "4k": "3840x2160", "4320p": "7680x4320", "8k": "7680x4320",
    ]

    /// As people type it. The sides are not checked against any limit.
    package init(written text: String) throws {
        let typed = text.trimmed.lowercased()
        let sides = (Self.named[typed] ?? typed).split(omittingEmptySubsequences: false) { "x×*,".contains($0) }.map {
            Int($0.trimmed)
        }
        guard sides.count == 2, let width = sides[0], let height = sides[1] else {
            throw Diagnostic(
                .badSize, "a size is a width and a height, such as 1920x1080, or a name such as 1080p; not '\(text)'")
        }
        self.init(width, height)
    }
}
