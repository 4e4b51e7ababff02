import Diagnostics
import Pixels

/// One draw or dispatch, with everything that it reads and writes.
package struct Pass: Sendable {
    package enum Schedule: String, CaseIterable, Sendable {
        case frame
        /// Once per simulation step.
        case step
        /// Once, before the first step or frame.
        case start
        /// Round after round, before the frame, until the graph's pending buffer stays at zero.
        case refine
    }

    package enum Work: Sendable {
        case draw(Drawing)
        case compute(groups: [Expression])
        /// Three words at this byte of a buffer give the numbers of work groups.
        case indirect(buffer: String, offset: Expression)
    }

    package var name: String
    package var program: Program
    package var work: Work
    package var schedule = Schedule.frame
    /// The pass is skipped while this is zero.
    package var condition = Expression.number(1)
    /// How many times it runs in a row, with `HostValue.index` counting them.
    package var repeats = Expression.number(1)
    package var uniforms: [String: UniformSource] = [:]
    /// By sampler name.
    package var reads: [String: Read] = [:]
    /// Buffer names, by storage block name.
    package var buffers: [String: String] = [:]
    /// Image names, by the name of a storage image's uniform.
    package var images: [String: String] = [:]
    package var place: SourcePlace?

    package init(_ name: String, program: Program, work: Work) {
        self.name = name
        self.program = program
        self.work = work
    }

    package var drawing: Drawing? { if case .draw(let drawing) = work { drawing } else { nil } }

    var drawsModel: Bool { if case .indexed = drawing?.geometry { true } else { false } }

    /// The images that it draws or stores into, other than a depth image.
    package var writtenImages: [String] {
        (drawing?.targets ?? []) + program.images.filter(\.isWritten).compactMap { images[$0.name] }
    }

    /// With its depth image.
    package var changedImages: [String] { writtenImages + [drawing?.depthTarget].compactMap(\.self) }

    package var writtenBuffers: [String] { program.blocks.filter(\.isWritten).compactMap { buffers[$0.name] } }
}

package enum UniformSource: Hashable, Sendable {
    case parameter(String)
    /// One expression per component. Components beyond the list are zero.
    case computed([Expression])

    package static func host(_ values: HostValue...) -> Self { .computed(values.map(Expression.host)) }
}

package struct Read: Hashable, Sendable {
    package enum Source: Hashable, Sendable {
        case input(String)
        /// The image as it stands when the pass begins.
        case thisFrame(String)
        /// The image as it stood when the frame began.
        case lastFrame(String)

        package var name: String {
            switch self {
            case .input(let name), .thisFrame(let name), .lastFrame(let name): name
            }
        }
    }

    package var source: Source
    package var sampling: Sampling

    package init(_ source: Source, _ sampling: Sampling = Sampling()) {
        self.source = source
        self.sampling = sampling
    }
}

package struct Sampling: Hashable, Sendable {
    package enum Filter: String, CaseIterable, Sendable { case nearest, linear, mipmap }
    package enum Wrap: String, CaseIterable, Sendable { case clamp, `repeat`, mirror }

    package var filter: Filter
    package var wrap: Wrap
    /// Along v, if that differs from `wrap`.
    package var verticalWrap: Wrap?
    /// Whether a lookup in mipmaps takes the nearest texel of each of its two levels.
    package var hasSharpLevels: Bool = false
    /// The shader filters for itself. A lookup gives the nearest texel of the level that it names, and mipmaps have the
    /// same bits on every back end.
    package var isExact = false

    package init(filter: Filter = .linear, wrap: Wrap = .clamp) {
        self.filter = filter
        self.wrap = wrap
    }

    /// Along u, v and w.
    package var wraps: [Wrap] { [wrap, verticalWrap ?? wrap, wrap] }
    /// Whether a lookup takes one texel of a level.
    package var isNearest: Bool { filter == .nearest || hasSharpLevels }
}

package struct Drawing: Sendable {
    package enum Geometry: Sendable {
        case fullScreen
        case grid(columns: Expression, rows: Expression)
        case cube
        case indexed(IndexedMesh)

        package static let quad = grid(columns: .number(1), rows: .number(1))
    }

    /// A cube image is drawn six times, with `HostValue.face` counting the faces.
    package var target: String
    /// For the outputs at locations from 1 on.
    package var moreTargets: [String] = []
    package var depthTarget: String?
    package var geometry = Geometry.fullScreen
    package var instances = Expression.number(1)
    package var clear: Colour?
    package var clearsDepth = false
    /// Goes into `state` as its stencil value.
    package var stencilValue = Expression.number(0)
    package var state = DrawState()
    /// How far from the camera it lies, if it is transparent. Such passes that follow each other and share a target run
    /// from the farthest to the nearest, and must clear nothing.
    package var distance: Expression?

    package init(target: String = Graph.screen, geometry: Geometry = .fullScreen) {
        self.target = target
        self.geometry = geometry
    }

    package var targets: [String] { [target] + moreTargets }
}

/// The fixed-function stages, in GL's terms.
package struct DrawState: Hashable, Sendable {
    package enum Test: String, CaseIterable, Sendable {
        case always, never, less, equal, greater
        case lessOrEqual = "less-or-equal"
        case greaterOrEqual = "greater-or-equal"
        case notEqual = "not-equal"
    }

    /// Front faces run anticlockwise.
    package enum Cull: String, CaseIterable, Sendable { case none, back, front }

    package enum Blend: String, CaseIterable, Sendable {
        case replace
        /// rgb = source·α + target·(1 − α); alpha = α + target·(1 − α).
        case alpha
        /// source·α + target·(1 − α), for alpha too.
        case sourceAlpha = "source-alpha"
        /// source + target·(1 − α).
        case premultiplied
        case add

        package var weighsColour: Bool { self == .alpha || self == .sourceAlpha }
    }

    package enum StencilWrite: String, CaseIterable, Sendable { case keep, replace, increment, invert }

    package var cull = Cull.none
    package var blend = Blend.replace
    package var writesColour = true
    package var depthTest = Test.less
    package var writesDepth = true
    /// Compares `stencilValue` with the stored value.
    package var stencilTest = Test.always
    package var stencilValue: UInt8 = 0
    /// What happens to the stored value where both tests pass.
    package var stencilWrite = StencilWrite.keep

    package init() {}
}
