import Glibc
import Pixels

/// The cubes by ray tracing: no mesh, no stencil and no reflected geometry.
struct MirrorCube: Reference {
    private typealias Vector = SIMD3<Double>
    private enum Mode: Int { case solid, sky, mirror }

    /// By axis, and then toward − and +.
    private static let names = ["left", "right", "top", "bottom", "back", "front"]
    private static let colours: [Colour] = [
        [0, 1, 0, 1], [1, 1, 0, 1], [0, 1, 1, 1], [0.5, 0.5, 0.5, 1], [1, 0, 0, 1], [0, 0, 1, 1],
    ]

    private let mode: Mode
    private let frame: SIMD2<Double>
    private let (side, pitch, yaw, eye): (Double, Double, Double, Double)
    private let hasPerspective: Bool
    private let tint: Colour
    private let faces: [BilinearImage]

    init(input: ReferenceInput) throws {
        mode = Mode(rawValue: try input.whole("mode", in: 0...2))!
        frame = input.frame
        side = mode == .solid ? 200 : mode == .sky ? 100 : try input.number("side")
        pitch = try input.number("pitch")
        yaw = try input.number("yaw") + input.number("spin") * input.time
        eye = try input.number("eye_distance")
        hasPerspective = try input.flag("perspective")
        tint = Colour(try input.components("tint", count: 3).map(Float.init) + [1])
        faces = try Self.names.map(input.image)
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let onPlane = ((p - 0.5) * frame + noise.snapping()) * 400 / frame.y
        let origin = unturned(hasPerspective ? Vector(0, 0, eye) : Vector(onPlane, 5000))
        let direction = unturned(hasPerspective ? Vector(onPlane, -eye) : Vector(0, 0, -1))
        guard let hit = crossings(from: origin, toward: direction, side: side)?.entry, hit.t > 0 else {
            return mode == .solid ? .black : sky(from: origin, toward: direction, noise: &noise)
        }
        guard mode == .mirror else { return Self.colours[2 * hit.axis + (direction[hit.axis] < 0 ? 1 : 0)] }
        var reflected = direction
        reflected[hit.axis].negate()
        return tint * sky(from: origin + hit.t * direction, toward: reflected, noise: &noise)
    }

    /// From the viewer's space into the world's.
    private func unturned(_ v: Vector) -> Vector {
        let (x, z) = (v.x * cos(yaw) - v.z * sin(yaw), v.x * sin(yaw) + v.z * cos(yaw))
        return Vector(x, v.y * cos(pitch) + z * sin(pitch), z * cos(pitch) - v.y * sin(pitch))
    }

    private func crossings(from origin: Vector, toward direction: Vector, side: Double) -> (
        entry: (t: Double, axis: Int), exit: (t: Double, axis: Int)
    )? {
        var (entry, exit) = ((t: -Double.infinity, axis: 0), (t: Double.infinity, axis: 0))
        for axis in 0..<3 {
            let (a, b) = ((-side / 2 - origin[axis]) / direction[axis], (side / 2 - origin[axis]) / direction[axis])
            if min(a, b) > entry.t { entry = (min(a, b), axis) }
            if max(a, b) < exit.t { exit = (max(a, b), axis) }
        }
        return entry.t < exit.t ? (entry, exit) : nil
    }

    private func sky(from origin: Vector, toward direction: Vector, noise: inout RoundingNoise) -> Colour {
        guard let exit = crossings(from: origin, toward: direction, side: 2000)?.exit, exit.t > 0 else { return .black }
        let (p, face) = ((origin + exit.t * direction) / 1000, 2 * exit.axis + (direction[exit.axis] > 0 ? 1 : 0))
        let place: SIMD2<Double> =
            switch face {
            case 0: SIMD2(-p.z, -p.y)
            case 1: SIMD2(p.z, -p.y)
            case 2: SIMD2(p.x, p.z)
            case 3: SIMD2(p.x, -p.z)
            case 4: SIMD2(p.x, -p.y)
            default: SIMD2(-p.x, -p.y)
            }
        return faces[face].colour(at: 0.5 + 0.5 * place, noise: &noise).over(.black)
    }
}
