/// The code that runs inside a user's program or page. A build plugin compiles `preload` and embeds it with `page`, so the
/// executable needs no file beside it.
package enum Shims {
    package static let libraryName: String = "libtwinshade-attach.so"

    package static var library: [UInt8] { embeddedFile(libraryName)! }

    /// The body of a function whose parameters are `commands`, the first ones, and `send`, which takes a string.
    package static var script: String {
        ["link", "frames", "programs", "images", "draws"].map {
            String(decoding: embeddedFile("page/\($0).js")!, as: UTF8.self)
        }.joined()
    }
}
