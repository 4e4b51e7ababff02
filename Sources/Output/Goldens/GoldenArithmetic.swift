import Platform
import SceneLoading
import SceneModel

/// A golden's PNG file says in its comment which arithmetic drew it, unless that was the engine's own.
extension Arithmetic {
    var goldenComment: String? { self == .engine ? nil : "Twinshade, arithmetic \(rawValue)." }

    /// Nil for a file that is missing or says nothing. Exact goldens of release 0.2 say nothing either.
    static func recorded(inGolden path: String) -> Arithmetic? {
        allCases.first { $0.goldenComment.map { isCommented($0, in: path) } ?? false }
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

/// Whether a PNG file that we wrote has these words in its comment, which comes before the pixels.
func isCommented(_ words: String, in path: String) -> Bool {
    let headBytes = 256
    guard !Files.isSpecial(path), let head = try? Files.read(path, limit: .max, stoppingAfter: headBytes) else {
        return false
    }
    return head.contains(Array(words.utf8))
}
