import Diagnostics
import SceneModel
import ShaderCompiler

/// Ways to compile a file that leaves something unsaid.
extension Importer {
    static let esDefines = ["GL_ES": "1", "__VERSION__": "100"]

    /// A file with no `#version` is desktop GLSL to one host and ES to another. It is tried as desktop first, and as ES
    /// if that fails and it asks which it is.
    func compileAsDesktopOrES(stage: ShaderStage, file: String, preprocess: ([String: String]) throws -> Preprocessor)
        throws
        -> Shader
    {
        let code = try preprocess([:])
        do {
            return try compile(code, stage: stage, file: file)
        } catch  where code.version == nil && code.testedNames.contains("GL_ES") {
            guard let shader = try? compile(preprocess(Self.esDefines), stage: stage, file: file) else { throw error }
            return shader
        }
    }

    /// Compiles, changing one choice at a time to another of its candidates for as long as that moves the first error
    /// further down the file. The best choices are left in `choices`, even when an error remains.
    func compileChoosing<Key: Hashable & Comparable, Choice: Equatable>(
        _ choices: inout [Key: Choice], among candidates: (Key) -> [Choice], _ lower: ([Key: Choice]) -> ShaderSource
    ) throws -> Shader {
        func attempt(_ choices: [Key: Choice]) -> (outcome: Result<Shader, any Error>, progress: Int) {
            let source = lower(choices)
            let outcome = Result { try ShaderCompiler.compile(source) }
            guard case .failure(let error) = outcome else { return (outcome, .max) }
            let diagnostic = Diagnostic(error)
            // On one line, reaching a name that is undeclared means that what came before it was right.
            return (
                outcome,
                2 * (source.origins.firstIndex { $0 == diagnostic.place } ?? 0)
                    + (diagnostic.code == .undeclared ? 1 : 0)
            )
        }
        var best = attempt(choices)
        var attemptsLeft = 600
        search: while case .failure(let error) = best.outcome, Diagnostic(error).code == .compile {
            // One line may need two changes. The first of them shows only as another complaint about that line.
            var (starts, complaints) = ([choices][...], Set([Diagnostic(error).message]))
            while let start = starts.popFirst() {
                for key in start.keys.sorted() {
                    for candidate in candidates(key) where candidate != start[key] && attemptsLeft > 0 {
                        attemptsLeft -= 1
                        let changed = start.merging([key: candidate]) { $1 }
                        let next = attempt(changed)
                        if next.progress > best.progress {
                            (choices, best) = (changed, next)
                            continue search
                        }
                        if next.progress == best.progress, case .failure(let other) = next.outcome,
                            complaints.insert(Diagnostic(other).message).inserted
                        {
                            starts.append(changed)
                        }
                    }
                }
            }
            break
        }
        // A change made on the way may have turned out not to be needed.
        for key in choices.keys.sorted() {
            guard let first = candidates(key).first, first != choices[key] else { continue }
            let changed = choices.merging([key: first]) { $1 }
            if case let next = attempt(changed), next.progress == .max { (choices, best) = (changed, next) }
        }
        return try best.outcome.get()
    }
}

extension ImageShape {
    var samplerType: String { self == .flat ? "sampler2D" : self == .cube ? "samplerCube" : "sampler3D" }
}

extension UniformSource {
    static let resolution = computed([.host(.targetWidth), .host(.targetHeight), .number(1)])
    static let dateWithMonthFromZero = computed([
        .host(.year), .host(.month) - .number(1), .host(.day), .host(.seconds),
    ])
}
