import Pixels
import Synchronization

/// Names a program, image or buffer. The caller makes it, so that two back ends can hold twins under one name.
package struct ResourceID: Hashable, Sendable {
    private static let counter = Atomic(0)
    private let number: Int

    package init() { number = Self.counter.add(1, ordering: .relaxed).newValue }
}

package struct ImageLayout: Hashable, Sendable {
    package var shape: ImageShape
    package var format: TexelFormat
    package var size: PixelSize
    /// The slices of a volume; 1 otherwise.
    package var depth = 1
    /// A back end refreshes the smaller levels itself, whenever it samples an image that has changed.
    package var hasMipmaps = false
    /// Draws cover and test four samples in each pixel. Whatever reads the image gets their mean, or of depths the first.
    package var isMultisampled = false

    package init(size: PixelSize, format: TexelFormat = .rgba8, shape: ImageShape = .flat) {
        self.size = size
        self.format = format
        self.shape = shape
    }

    package static let samples = 4

    package var layers: Int { shape == .cube ? 6 : depth }

    /// With its position as GLSL counts, from the bottom left.
    package func name(ofTexel index: Int, in image: String) -> String {
        let position =
            [index % size.width, index / size.width % size.height] + (shape == .flat ? [] : [index / size.count])
        return "\(image)[\(position.map(String.init).joined(separator: ", "))]"
    }

    /// Mipmaps add a third.
    package var texelCount: Int { size.count * layers * (hasMipmaps ? 4 : 3) / 3 }

    package var levels: Int { hasMipmaps ? Int.bitWidth - max(size.width, size.height, depth).leadingZeroBitCount : 1 }
}

/// A pass with every expression worked out and every name bound to a resource.
package struct Command: Sendable {
    package struct Draw: Sendable {
        package var target: ResourceID
        package var moreTargets: [ResourceID] = []
        package var face: Int
        package var depthTarget: ResourceID?
        /// If not, the samples of a multisampled depth image need not be resolved.
        package var isDepthSampled = false
        package var mesh: Mesh
        package var instances: Int
        package var state: DrawState

        package init(
            target: ResourceID, face: Int = 0, depthTarget: ResourceID? = nil, mesh: Mesh = .fullScreen,
            instances: Int = 1, state: DrawState = DrawState()
        ) {
            (self.target, self.face, self.depthTarget) = (target, face, depthTarget)
            (self.mesh, self.instances, self.state) = (mesh, instances, state)
        }

        package var targets: [ResourceID] { [target] + moreTargets }

        /// While a pixel's samples are all alike, a draw that covers the target keeps them so.
        package func usesSamples(of target: ImageLayout, whichDiffer differ: Bool) -> Bool {
            target.isMultisampled && (differ || mesh != .fullScreen || depthTarget != nil)
        }
    }

    package enum Work: Sendable {
        case draw(Draw)
        case compute(groups: SIMD3<Int>)
        case indirect(buffer: ResourceID, offset: Int)
    }

    package var pass: String
    package var program: ResourceID
    package var work: Work
    /// Each has exactly as many components as its type.
    package var uniforms: [String: [Double]]
    package var textures: [String: (image: ResourceID, sampling: Sampling)]
    package var buffers: [String: ResourceID]
    /// Storage images, by the names of their uniforms.
    package var images: [String: ResourceID] = [:]
    /// What the scene calls the images and buffers that it writes, for messages.
    package var names: [ResourceID: String] = [:]
    /// Whether it draws into the image that the user sees.
    package var drawsScreen: Bool

    package init(
        pass: String, program: ResourceID, work: Work, uniforms: [String: [Double]] = [:],
        textures: [String: (image: ResourceID, sampling: Sampling)] = [:], buffers: [String: ResourceID] = [:],
        drawsScreen: Bool = false
    ) {
        (self.pass, self.program, self.work, self.uniforms) = (pass, program, work, uniforms)
        (self.textures, self.buffers, self.drawsScreen) = (textures, buffers, drawsScreen)
    }

    package var draw: Draw? { if case .draw(let draw) = work { draw } else { nil } }
}

package struct Renderer: Hashable, Sendable, CustomStringConvertible {
    package var name: String
    package var isSoftware: Bool

    package init(name: String, isSoftware: Bool) {
        self.name = name
        self.isSoftware = isSoftware
    }

    /// By the name that a driver or a browser gives.
    package init(named name: String) {
        let software: [String] = ["llvmpipe", "softpipe", "swrast", "swiftshader", "software"]
        self.init(name: name, isSoftware: software.contains { name.lowercased().contains($0) })
    }

    /// Mesa's software driver, which has limits and faults of its own.
    package var isLLVMpipe: Bool { name.contains("llvmpipe") }

    package var description: String { isSoftware ? "\(name) (software)" : name }
}

/// What a back end can do, where back ends differ.
package struct Capabilities: Hashable, Sendable {
    package var habits = DriverHabits()
    /// Whether rounds of refining should grow by a rule and not by the clock, so that every run has the same ones.
    package var isRepeatable = false
    /// Whether an exact shader can tell when its quad has split, and so define a derivative there.
    package var seesSplitQuads: Bool

    package init(seesSplitQuads: Bool = true) { self.seesSplitQuads = seesSplitQuads }
}

/// A device that runs commands. Order, feedback and time are the `Player`'s business.
package protocol Backend: AnyObject {
    var renderer: Renderer { get }
    var capabilities: Capabilities { get }
    /// Where a scene that is an input of this one's should be drawn.
    var backendForInputs: any Backend { get }

    func load(_ program: Program, as id: ResourceID) throws
    /// Called before a frame's images and buffers are made, with all of them, so that too much can be refused at once.
    func admit(images: [ImageLayout], bufferBytes: Int) throws
    /// A new image is as `clear` with zero leaves it.
    func createImage(_ id: ResourceID, layout: ImageLayout) throws
    func createBuffer(_ id: ResourceID, bytes: [UInt8]) throws
    /// Replaces the start of a buffer that is at least this large.
    func write(_ bytes: [UInt8], toBuffer buffer: ResourceID)
    func release(_ id: ResourceID)

    /// A depth image is cleared to the far plane and a stencil of 0, whatever the colour.
    func clear(_ image: ResourceID, to colour: Colour)
    /// The two have the same layout.
    func copy(_ source: ResourceID, to destination: ResourceID)
    /// For a depth image, red is the depth and green the stencil value.
    func write(_ picture: Picture, to image: ResourceID)
    func readImage(_ image: ResourceID) -> Picture
    func readBuffer(_ buffer: ResourceID) -> [UInt8]

    /// Whether a round of refining has left its flag, the buffer's first word, raised.
    func isPending(_ buffer: ResourceID) -> Bool
    func execute(_ command: Command) throws
    /// Throws if what has been read back is not what the commands asked for, as after a GPU's reset. Nothing may be
    /// written or judged before this has been called.
    func confirmResults() throws
}

extension Backend {
    package var backendForInputs: any Backend { self }
    package func isPending(_ buffer: ResourceID) -> Bool { readBuffer(buffer).prefix(4).contains { $0 != 0 } }

    package func admit(images: [ImageLayout], bufferBytes: Int) throws {}
    package func confirmResults() throws {}
}

/// Supplies the picture of an `Input`.
package protocol InputFeed: AnyObject {
    var changesOverTime: Bool { get }
    /// Whether a picture depends on those asked for before it.
    var hasFeedback: Bool { get }
    func close()
    /// The picture for this frame, or nil if it is the one last returned.
    func nextPicture(for frame: FrameInput) throws -> Picture?
}
