import Platform
import SceneLoading
import SceneModel

/// A golden's PNG file says in its comment which arithmetic drew it, unless that was the engine's own.
extension Arithmetic {
    /// Our encoder puts the comment before the pixels, within so many bytes of the start.
    private static let headBytes = 256

    var goldenComment: String? { self == .engine ? nil : "Twinshade, arithmetic \(rawValue)." }

    /// Nil for a file that is missing or says nothing. Exact goldens of release 0.2 say nothing either.
    static func recorded(inGolden path: String) -> Arithmetic? {
        let head: [UInt8] = (try? Files.read(path, limit: .max, stoppingAfter: headBytes)) ?? []
        return allCases.first { $0.goldenComment.map { head.contains(Array($0.utf8)) } ?? false }
    }

    /// How a user asks for it.
    var option: String { self == .exact ? "--exact" : self == .engine ? "the default arithmetic" : "--as \(rawValue)" }
}

extension SceneRequest {
    var arithmetic: Arithmetic {
        get { isExact ? .exact : gpuArithmetic ?? .engine }
        set {
            isExact = newValue == .exact
            gpuArithmetic = Arithmetic.ofGPUs.contains(newValue) ? newValue : nil
        }
    }
}
