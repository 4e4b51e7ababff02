@_exported import Diagnostics

/// What a program's nodes refer to by number.
package struct Metadata: Sendable {
    package struct Check: Hashable, Sendable {
        package var hazard: Hazard
        package var subject: Hazard.Subject

        package init(_ hazard: Hazard, of subject: Hazard.Subject = .unnamed) {
            self.hazard = hazard
            self.subject = subject
        }
    }

    /// A scalar that passes between the host and the shader.
    package struct Port: Hashable, Sendable {
        package enum Interpolation: Sendable { case smooth, flat, linear }

        /// A varying's or attribute's name, a built-in's such as `gl_FragCoord`, or `#colour` or `#discarded`.
        package var name: String
        package var component: Int
        package var isReal: Bool
        package var interpolation: Interpolation
        /// Which of a primitive's vertices it belongs to, or of those that a geometry shader emits.
        package var vertex = 0
        package var isPerPatch = false

        /// Its components run through the targets, four to each.
        package static let colour = "#colour"
        package static let secondColour = "#second colour"
        /// How many vertices a geometry shader has emitted, and for each the number of its strip.
        package static let emitted = "#emitted"
        package static let strip = "#strip"
        package static let discarded = "#discarded"

        package init(name: String, component: Int, isReal: Bool, interpolation: Interpolation = .smooth) {
            self.name = name
            self.component = component
            self.isReal = isReal
            self.interpolation = interpolation
        }
    }

    package struct Lookup: Sendable {
        package enum Mode: Equatable, Sendable {
            /// The level comes from the gradients, and the level argument is a bias.
            case gradients
            case level, fetch
            /// Answered as width, height, depth and the number of levels.
            case size
            case gather(channel: Int)
            /// Answered as the level that the gradients choose, and that level before it is clamped.
            case detail
        }

        package var sampler: String
        package var mode: Mode
        /// Whether its gradients are those of its quad, which then has one level of detail.
        package var isPerQuad = false
        package var offset = SIMD3<Int32>.zero

        package init(sampler: String, mode: Mode) {
            self.sampler = sampler
            self.mode = mode
        }
    }

    /// A storage block, a storage image or a shared variable.
    package struct Memory: Sendable {
        package let name: String
        /// Set for a shared variable: what each work group has of it.
        package let sharedWords: Int?

        package init(_ name: String, sharedWords: Int? = nil) {
            self.name = name
            self.sharedWords = sharedWords
        }
    }

    /// One place where a function was inlined.
    package struct Call: Sendable {
        package let function: String
        package let span: Int
        /// Index into `calls`; nil for a call from the entry point.
        let caller: Int32?
    }

    /// Constants and room for uniforms, words as whole numbers.
    package var table: [Double] = []
    package var buffers: [Memory] = []
    package var checks: [Check] = []
    package var lookups: [Lookup] = []
    /// The name that each note shows in a trace.
    package var notes: [String] = []
    package var inputs: [Port] = []
    package var outputs: [Port] = []
    package var calls: [Call] = []

    /// A call and those around it, innermost first.
    package func callChain(from innermost: Int32?) -> [Call] {
        guard let innermost else { return [] }
        return Array(sequence(first: calls[Int(innermost)]) { $0.caller.map { calls[Int($0)] } })
    }
}
