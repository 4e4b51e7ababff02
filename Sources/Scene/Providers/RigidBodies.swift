import CChipmunk
import Diagnostics
import JSON
import Pixels
import SceneModel

/// Square bodies in a walled square world with y up. Every value is checked here, because Chipmunk aborts on a bad one.
struct RigidBodySource: ProviderSource {
    fileprivate struct Box {
        var centre: SIMD2<Double>
        var angle = 0.0
        var size: Double
        var mass: Double
    }

    let identity: String
    let columns: [BufferResource.Column] = ["x", "y", "angle", "size"].map { ($0, .float) }
    let stride = 16
    let valueNames = ["count", "world"]
    fileprivate let world: Double
    fileprivate let friction: Double
    fileprivate let elasticity: Double
    fileprivate let gravity: String
    fileprivate let boxes: [Box]

    init(_ json: JSON, context: ProviderContext) throws {
        try json.allow(keys: ["provider", "world", "gravity", "friction", "elasticity", "bodies"])
        let world = try json.number("world", in: 20...100_000)
        (identity, self.world) = (json.text(), world)
        friction = try json.number("friction", in: 0...100, default: 0.5)
        elasticity = try json.number("elasticity", in: 0...1, default: 0.8)
        gravity = try context.parameter(json.required("gravity"), type: "vec2")
        let bodies = try json.required("bodies").asArray()
        guard bodies.count <= Limits.bodies else {
            throw Diagnostic(
                .tooLarge, "there are \(bodies.count) bodies; the limit is \(Limits.bodies)", at: json.place)
        }
        boxes = try bodies.map { body in
            try body.allow(keys: ["x", "y", "angle", "size", "mass"])
            return Box(
                centre: SIMD2(try body.number("x", in: 0...world), try body.number("y", in: 0...world)),
                angle: try body.number("angle", in: -1000...1000, default: 0),
                size: try body.number("size", in: 1...world - 2),
                mass: try body.number("mass", in: 0.001...1e9, default: 100))
        }
    }

    func makeProvider() -> any Provider { RigidBodies(self) }
}

private final class RigidBodies: Provider {
    private let source: RigidBodySource
    private var space: OpaquePointer?
    private var shapes: [OpaquePointer?] = []
    private var bodies: [(body: OpaquePointer?, size: Double)] = []
    private var hasMoved = true

    init(_ source: RigidBodySource) {
        self.source = source
        restart()
    }

    deinit { free() }

    func restart() {
        free()
        space = cchipmunk_new_space()
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map { cpv($0 * source.world, $1 * source.world) }
        for side in 0..<4 {
            add(cpSegmentShapeNew(cpSpaceGetStaticBody(space), corners[side], corners[(side + 1) % 4], 1))
        }
        source.boxes.forEach(add)
        hasMoved = true
    }

    func step(seconds: Double, parameters: [String: [Double]]) {
        let gravity = SIMD2(parameters[source.gravity]!).clamped(lowerBound: [-1e6, -1e6], upperBound: [1e6, 1e6])
        cpSpaceSetGravity(space, cpv(gravity.x, gravity.y))
        cpSpaceStep(space, seconds)
        for (body, size) in bodies { keepInside(body, size: size) }
        hasMoved = true
    }

    func click(at position: SIMD2<Double>, size: PixelSize) {
        let frame = SIMD2(Double(size.width), Double(size.height))
        let point = ((position - frame / 2) / frame.min() + 0.5) * source.world
        guard bodies.count < Limits.bodies, point.min() > 0, point.max() < source.world else { return }
        let side = source.boxes.map(\.size).min() ?? source.world / 10
        let margin = SIMD2(repeating: side / 2 + 1)
        add(.init(centre: point.clamped(lowerBound: margin, upperBound: source.world - margin), size: side, mass: 100))
        hasMoved = true
    }

    func contents(parameters: [String: [Double]], size: PixelSize) -> ProvidedContents? {
        guard exchange(&hasMoved, with: false) else { return nil }
        let rows = bodies.map { body, size in
            SIMD4<Float>(SIMD4(cpBodyGetPosition(body).x, cpBodyGetPosition(body).y, cpBodyGetAngle(body), size))
        }
        return ProvidedContents(rows, values: ["count": Double(rows.count), "world": source.world])
    }

    /// A thin wall pushes out of the world any body whose centre has crossed it. So the centre stops short of that,
    /// at a depth that an ordinary collision never reaches.
    private func keepInside(_ body: OpaquePointer?, size: Double) {
        let (position, velocity) = (cpBodyGetPosition(body), cpBodyGetVelocity(body))
        let (centre, margin) = (SIMD2(position.x, position.y), SIMD2(repeating: 1 + size / 8))
        let kept = centre.clamped(lowerBound: margin, upperBound: source.world - margin)
        guard kept != centre else { return }
        cpBodySetPosition(body, cpv(kept.x, kept.y))
        cpBodySetVelocity(
            body,
            cpv(
                (centre.x - kept.x) * velocity.x > 0 ? 0 : velocity.x,
                (centre.y - kept.y) * velocity.y > 0 ? 0 : velocity.y))
    }

    private func add(_ box: RigidBodySource.Box) {
        let body = cpSpaceAddBody(space, cpBodyNew(box.mass, cpMomentForBox(box.mass, box.size, box.size)))
        cpBodySetPosition(body, cpv(box.centre.x, box.centre.y))
        cpBodySetAngle(body, box.angle)
        add(cpBoxShapeNew(body, box.size, box.size, 0))
        bodies.append((body, box.size))
    }

    private func add(_ shape: OpaquePointer?) {
        cpShapeSetFriction(shape, source.friction)
        cpShapeSetElasticity(shape, source.elasticity)
        shapes.append(cpSpaceAddShape(space, shape))
    }

    private func free() {
        cpSpaceFree(exchange(&space, with: nil))
        exchange(&shapes, with: []).forEach(cpShapeFree)
        for (body, _) in exchange(&bodies, with: []) { cpBodyFree(body) }
    }
}
