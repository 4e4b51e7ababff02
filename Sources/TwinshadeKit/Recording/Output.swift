import Media

/// Where frames go, and as what.
package struct Output: Sendable {
    /// A file, a pattern with a place for the frame number, or `-` for standard output.
    package let path: String
    package let format: OutputFormat
    /// For JPEG, H.264 and VP9: from 1 to 100.
    package var quality = 90

    package init(_ path: String, format: OutputFormat) { (self.path, self.format) = (path, format) }
}
