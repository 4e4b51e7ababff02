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
    /// The slices of a volume, or the layers or cubes of an array; 1 otherwise.
    package var depth = 1
    /// A back end refreshes the smaller levels itself, whenever it samples an image that has changed.
    package var hasMipmaps = false
    /// Set if the smaller levels are drawn or loaded instead: at most how many there are, with the first.
    package var ownLevels: Int?
    /// Draws cover and test four samples in each pixel. Whatever reads the image gets their mean, or of depths the first.
    package var isMultisampled = false
    /// Whether draws into it have their pattern of samples upside down, as in a window.
    package var hasMirroredSamples = false

    package init(size: PixelSize, format: TexelFormat = .rgba8, shape: ImageShape = .flat) {
        self.size = size
        self.format = format
        self.shape = shape
    }

    package static let samples = 4

    package var layers: Int { shape.isCube ? 6 * depth : depth }

    /// With its position as GLSL counts, from the bottom left.
    package func name(ofTexel index: Int, in image: String) -> String {
        let position =
            [index % size.width, index / size.width % size.height] + (shape == .flat ? [] : [index / size.count])
        return "\(image)[\(position.map(String.init).joined(separator: ", "))]"
    }

    /// Mipmaps add a third.
    package var texelCount: Int { size.count * layers * (levels > 1 ? 4 : 3) / 3 }

    package var levels: Int {
        guard hasMipmaps || ownLevels != nil else { return 1 }
        let longest: Int = max(size.width, size.height, shape == .volume ? depth : 1)
        return min(ownLevels ?? .max, Int.bitWidth - longest.leadingZeroBitCount)
    }

    /// One level, as an image by itself.
    package func level(_ number: Int) -> ImageLayout {
        var level = self
        level.size = PixelSize(max(1, size.width >> number), max(1, size.height >> number))
        if shape == .volume { level.depth = max(1, depth >> number) }
        (level.hasMipmaps, level.ownLevels) = (false, nil)
        return level
    }
}

/// One level of an image, and perhaps only one of its layers.
package struct ImagePart: Hashable, Sendable {
    package var level: Int
    package var layer: Int?

    package init(level: Int = 0, layer: Int? = nil) {
        self.level = level
        self.layer = layer
    }
}

/// Pixels from the bottom left.
package struct PixelBox: Hashable, Sendable {
    package var columns: Range<Int>
    package var rows: Range<Int>

    package init(columns: Range<Int>, rows: Range<Int>) {
        self.columns = columns
        self.rows = rows
    }

    package init(_ size: PixelSize) { self.init(columns: 0..<size.width, rows: 0..<size.height) }

    package var count: Int { columns.count * rows.count }

    package func clamped(to other: PixelBox?) -> PixelBox {
        other.map { PixelBox(columns: columns.clamped(to: $0.columns), rows: rows.clamped(to: $0.rows)) } ?? self
    }
}

/// A pass with every expression worked out and every name bound to a resource.
package struct Command: Sendable {
    package struct Draw: Sendable {
        package var target: ResourceID
        package var moreTargets: [ResourceID] = []
        /// The layer that is drawn, unless `isLayered`. A depth image with only one layer serves them all.
        package var face: Int
        /// Whether a shader chooses the layer of each primitive.
        package var isLayered = false
        package var level = 0
        package var viewport: PixelBox?
        package var scissor: PixelBox?
        package var depthTarget: ResourceID?
        /// If not, the samples of a multisampled depth image need not be resolved.
        package var isDepthSampled = false
        package var mesh: Mesh
        package var topology: Topology?
        package var attributes: [String: Attribute] = [:]
        /// Those that its streams name.
        package var buffers: [String: ResourceID] = [:]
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

        package var isDepthOnly: Bool { target == depthTarget }
        /// With the depth image, and each once.
        package var attachments: [ResourceID] { isDepthOnly ? targets : targets + [depthTarget].compactMap(\.self) }
        package var coversTarget: Bool { mesh == .fullScreen && viewport == nil && scissor == nil }

        package var part: ImagePart { ImagePart(level: level, layer: isLayered ? nil : face) }

        /// Of that part. The layers of a layered draw lie above each other.
        package func size(ofLevel layout: ImageLayout) -> PixelSize {
            PixelSize(layout.size.width, layout.size.height * (isLayered ? layout.layers : 1))
        }

        package var range: VertexRange {
            var range: VertexRange = mesh.range
            range.topology = topology ?? range.topology
            return range
        }

        /// For an input of the vertex shader. Nil if it has none, and so reads as (0, 0, 0, 1).
        package func stream(for input: String) -> VertexStream? {
            switch attributes[input] ?? .mesh(input) {
            case .mesh(let name): mesh.stream(named: name)
            case .stream(let stream): stream
            }
        }

        /// While a pixel's samples are all alike, a draw that covers the target keeps them so.
        package func usesSamples(of target: ImageLayout, whichDiffer differ: Bool) -> Bool {
            target.isMultisampled && (differ || !coversTarget || depthTarget != nil)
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
    /// For a depth image, red is the depth and green the stencil value.
    func fill(_ part: ImagePart, of image: ResourceID, with texel: Colour)
    /// The two have the same layout.
    func copy(_ source: ResourceID, to destination: ResourceID)
    /// A picture holds an image's own levels too, and depths as `fill` takes them.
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
