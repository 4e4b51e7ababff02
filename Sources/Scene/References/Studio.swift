import Glibc
import Pixels

/// The knot in its studio. It makes its own mesh and shadow map, and finds the floor by rays.
struct Studio: Reference {
    private typealias Vector = SIMD3<Double>

    /// Looks along −`back`, with y up.
    private struct Frame {
        let right: Vector, up: Vector, back: Vector

        init(back: Vector) {
            self.back = back.unit
            right = back.x == 0 && back.z == 0 ? [1, 0, 0] : Vector(0, 1, 0).cross(back).unit
            up = self.back.cross(right)
        }

        func seen(_ v: Vector) -> Vector { Vector(v.dot(right), v.dot(up), v.dot(back)) }
    }

    private static let shadowSide = 512

    private let knot = Knot()
    private let frame: SIMD2<Double>
    private let eye: Vector
    private let (camera, lamp): (Frame, Frame)
    /// In pixels.
    private let focalLength: Double
    private let surface: VisibleSurface
    private var shadowMap: [Double] = []
    private let (tint, metal, roughness, exposure): (Vector, Double, Double, Double)

    init(input: ReferenceInput) throws {
        func vector(_ name: String) throws -> Vector { Vector(try input.components(name, count: 3)) }
        let target = try vector("camera_target")
        let (offset, turn) = (try vector("u_camera") - target, try input.number("camera_turn") * .pi / 180)
        let back = Vector(
            offset.x * cos(turn) + offset.z * sin(turn), offset.y, offset.z * cos(turn) - offset.x * sin(turn))
        frame = input.frame
        eye = target + back
        camera = Frame(back: back)
        lamp = Frame(back: try vector("u_light"))
        focalLength = frame.y / 2 / tan(try input.number("camera_fov") * .pi / 360)
        let shown = try vector("tint")
        tint = Vector((0..<3).map { pow(max(shown[$0], 0), 2.2) })
        metal = try input.number("metal")
        roughness = max(try input.number("roughness"), 0.08)
        exposure = try input.number("exposure")
        let corners = knot.positions.map { [eye, camera, focalLength, frame] position in
            let p = camera.seen(position - eye)
            return SIMD4(lowHalf: frame / 2 + SIMD2(p.x, p.y) * focalLength / -p.z, highHalf: SIMD2(1 / p.z, -p.z))
        }
        surface = VisibleSurface(corners: corners, triangles: knot.triangles, frame: frame, dropsBackFaces: false)
        let side = Self.shadowSide
        let casters = VisibleSurface(
            corners: knot.positions.map { SIMD4(inShadowMap($0), 1) }, triangles: knot.triangles,
            frame: SIMD2(repeating: Double(side)),
            dropsBackFaces: true)
        shadowMap = (0..<side * side).map {
            casters.nearest(at: SIMD2(Double($0 % side), Double($0 / side)) + 0.5)?.depth ?? 1
        }
    }

    /// The mean of four samples. Each takes the colour that its surface has at the pixel's centre.
    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let centre = SIMD2(p.x, 1 - p.y) * frame
        // Some drivers have the pattern upside down.
        let way: Double = noise.error(upTo: .one).x < 0 ? -1 : 1
        let pattern: [SIMD2<Double>] = [[-1, -3], [3, -1], [-3, 1], [1, 3]]
        var shaded: [Int?: Colour] = [:]
        let samples = pattern.map { offset -> Colour in
            let triangle = surface.nearest(at: centre + offset * SIMD2(1, way) / 8 + noise.snapping())?.triangle
            if shaded[triangle] == nil {
                shaded[triangle] = displayed(triangle.map { light(of: $0, at: centre) } ?? lightOfRoom(at: centre))
            }
            return shaded[triangle]!
        }
        return samples.reduce(.zero, +) / 4
    }

    private func displayed(_ light: Vector) -> Colour {
        let x = exposure * light
        let mapped = x * (1 + x / 9) / (0.6 + x)
        return Colour(bytes: Colour((0..<3).map { Float(pow(max(mapped[$0], 0), 1 / 2.2)) } + [1]).bytes)
    }

    private func lightOfRoom(at pixel: SIMD2<Double>) -> Vector {
        let p = 2 * pixel / frame - 1
        let backdrop = blend([0.018, 0.026, 0.042], [0.003, 0.004, 0.008], ramp(hypot(p.x, p.y), 0, 1.5))
        let onFilm = pixel - frame / 2
        let ray = onFilm.x * camera.right + onFilm.y * camera.up - focalLength * camera.back
        guard eye.y > knot.floor, ray.y < 0 else { return backdrop }
        let point = eye + ray * (knot.floor - eye.y) / ray.y
        let pool = 1 - ramp(hypot(point.x, point.z) / knot.radius, 0.2, 2.6)
        guard pool > 0 else { return backdrop }
        return blend(
            backdrop, Vector(0.012, 0.016, 0.026) + Vector(0.1, 0.1, 0.105) * lampShare(at: point, normal: [0, 1, 0]),
            pool * pool)
    }

    private func light(of triangle: Int, at pixel: SIMD2<Double>) -> Vector {
        let point = surface.interpolate(knot.positions, over: triangle, at: pixel)
        let view = (eye - point).unit
        var normal = surface.interpolate(knot.normals, over: triangle, at: pixel).unit
        if !surface.isFrontFacing(triangle), normal.dot(view) < 0 { normal = -normal }
        let (facing, lit) = (min(max(normal.dot(view), 0.2), 1), max(normal.dot(lamp.back), 0))
        let alpha = roughness * roughness
        let distribution = pow(alpha / (pow(normal.dot((view + lamp.back).unit), 2) * (alpha * alpha - 1) + 1), 2) / .pi
        let visibility = 0.5 / (0.01 + 2 * lit * facing * (1 - alpha) + (lit + facing) * alpha)
        let fresnel = blend(blend(Vector(repeating: 0.04), tint, metal), .one, pow(1 - facing, 5) * (1 - roughness))
        let diffuse = tint * (1 - metal)
        let reflected: Vector = diffuse / Double.pi + fresnel * (distribution * visibility)
        let direct: Vector = reflected * (lit * lampShare(at: point, normal: normal)) * Vector(2.6, 2.45, 2.2)
        let mirrored: Vector = 2 * normal.dot(view) * normal - view
        return direct + diffuse * surroundings(normal, blur: 1) + fresnel * surroundings(mirrored, blur: alpha)
    }

    private func surroundings(_ toward: Vector, blur: Double) -> Vector {
        let panels: [(Vector, light: Vector)] = [
            ([-0.5, 0.7, 0.6], [2.6, 2.4, 2.1]), ([0.9, 0.25, -0.3], [0.5, 1.1, 1.9]),
        ]
        let room = blend([0.035, 0.03, 0.035], [0.2, 0.25, 0.34], ramp(toward.y, -0.15 - blur, 0.4 + blur))
        return panels.reduce(room) { $0 + $1.light * (ramp(toward.dot($1.0.unit), 0.9 - blur, 0.97) / (1 + 7 * blur)) }
    }

    /// x and y in texels. The map is 4 radii wide and 12 deep, from 4 radii behind an eye that is 1 from the middle.
    private func inShadowMap(_ point: Vector) -> Vector {
        let (p, side) = (lamp.seen(point - lamp.back) / knot.radius, Double(Self.shadowSide))
        return Vector((p.x / 4 + 0.5) * side, (p.y / 4 + 0.5) * side, (4 - p.z) / 12)
    }

    private func lampShare(at point: Vector, normal: Vector) -> Double {
        let at = inShadowMap(point + 0.025 * knot.radius * normal)
        func taps(_ centre: Double) -> [(index: Int, weight: Double)] {
            (-2...3).map { step in
                let texel = (centre - 0.5).rounded(.down) + Double(step)
                return (Int(min(max(texel, 0), Double(Self.shadowSide - 1))), (3 - abs(texel + 0.5 - centre)) / 9)
            }
        }
        let columns = taps(at.x)
        var sum = 0.0
        for row in taps(at.y) {
            for column in columns {
                let gap = shadowMap[row.index * Self.shadowSide + column.index] - min(at.z, 1)
                sum += row.weight * column.weight * ramp(gap, -0.004, -0.001)
            }
        }
        return sum
    }

    private func blend(_ a: Vector, _ b: Vector, _ share: Double) -> Vector { a + (b - a) * share }

    private func ramp(_ x: Double, _ from: Double, _ to: Double) -> Double {
        let t = min(max((x - from) / (to - from), 0), 1)
        return t * t * (3 - 2 * t)
    }
}

/// A tube of 256×24 cells along a curve that goes twice round a torus and three times through it. Its box is centred.
private struct Knot {
    private(set) var positions: [SIMD3<Double>] = []
    private(set) var normals: [SIMD3<Double>] = []
    private(set) var triangles: [SIMD3<Int>] = []
    let radius: Double
    /// The height of its lowest point.
    let floor: Double

    init() {
        func core(_ t: Double) -> SIMD3<Double> { 0.56 * SIMD3(sin(2 * t), cos(2 * t), 0) }
        func curve(_ t: Double) -> SIMD3<Double> {
            core(t) * (1 + 0.27 / 0.56 * cos(3 * t)) + SIMD3(0, 0, 0.27 * sin(3 * t))
        }
        for row in 0...24 {
            for column in 0...256 {
                let (t, angle) = (2 * Double.pi * Double(column) / 256, 2 * Double.pi * Double(row) / 24)
                let (outward, along) = ((curve(t) - core(t)).unit, (curve(t + 1e-5) - curve(t - 1e-5)).unit)
                let normal = outward * cos(angle) + outward.cross(along) * sin(angle)
                let corner = normals.count
                normals.append(normal)
                positions.append(curve(t) + 0.17 * normal)
                if row < 24, column < 256 { triangles += [SIMD3(0, 1, 258) &+ corner, SIMD3(0, 258, 257) &+ corner] }
            }
        }
        let (least, greatest) = (positions.reduce(.zero, pointwiseMin), positions.reduce(.zero, pointwiseMax))
        radius = max(least.length, greatest.length)
        floor = (least.y - greatest.y) / 2
        positions = positions.map { $0 - (least + greatest) / 2 }
    }
}
