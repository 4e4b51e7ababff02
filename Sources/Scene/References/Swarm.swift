import Glibc
import Numbers
import Pixels

/// The swarm's state, with the camera that follows it.
package struct SwarmSimulation: Simulation {
    private static let columns = ["x", "y", "vx", "vy", "genome"]

    fileprivate var particles: [SwarmRule.Particle]
    fileprivate var centre = SIMD2<Double>.zero
    /// Half the shorter side of the view.
    fileprivate var reach: Double

    init(start input: ReferenceInput) throws {
        let rule = try SwarmRule(input: input)
        (particles, reach) = (rule.start, (rule.wraps ? 0.5 : 0.65) * rule.spread)
    }

    init(state input: ReferenceInput) throws {
        let genomes = Double(input.tables["genomes"]?.count ?? 0)
        particles = try input.rows(of: "particles", Self.columns).map { row in
            guard row.allSatisfy({ abs($0) < 1e15 }), (0..<genomes).contains(row[4]) else {
                throw ReferenceInput.Missing(name: "particles")
            }
            return SwarmRule.Particle(
                position: SIMD2(row[0], row[1]), velocity: SIMD2(row[2], row[3]), genome: Int(row[4]))
        }
        guard let camera = try input.rows(of: "camera", ["x", "y", "reach"]).first else {
            throw ReferenceInput.Missing(name: "camera")
        }
        (centre, reach) = (SIMD2(camera[0], camera[1]), camera[2])
    }

    package var tables: [String: Table] {
        let values = particles.flatMap {
            [$0.position.x, $0.position.y, $0.velocity.x, $0.velocity.y, Double($0.genome)]
        }
        return [
            "particles": Table(columns: Self.columns, values: values),
            "camera": Table(columns: ["x", "y", "reach"], values: [centre.x, centre.y, reach]),
        ]
    }

    package mutating func advance(step: Int, input: ReferenceInput) throws {
        let rule = try SwarmRule(input: input)
        particles = rule.advanced(particles, step: step)
        guard !rule.wraps else { return }
        var sum = SIMD4<Double>.zero
        for index in stride(from: 0, to: particles.count, by: (particles.count + 1023) / 1024) {
            let offset = particles[index].position - centre
            let pull = 0.8 * particles[index].velocity + 0.08 * offset
            sum += SIMD4(pull.x, pull.y, pow(offset.length, 2), 1) / pow(1 + pow(offset.length / reach, 2), 2)
        }
        centre += sum.lowHalf / sum.w
        reach += 0.04 * (min(max(2.9 * (sum.z / sum.w).squareRoot(), 60), max(1000, 0.65 * rule.spread)) - reach)
    }

    package func errors(of input: ReferenceInput) throws -> [(error: Double, allowed: Double)] {
        let (rule, theirs) = (try SwarmRule(input: input), try SwarmSimulation(state: input).particles)
        guard theirs.count == particles.count else { return [(.infinity, 0)] }
        return zip(particles, theirs).map { ours, theirs in
            // A position is rounded once more, at its own size, when the velocity is added.
            let rounding = 0x1p-22 * (ours.position.length + (rule.wraps ? rule.spread : 0))
            let moved = rule.offset(from: ours.position, to: theirs.position).length - rounding
            let error = max((ours.velocity - theirs.velocity).length, moved)
            return (ours.genome == theirs.genome ? error : .infinity, max(ours.slack, 1e-6))
        }
    }
}

/// Each particle as a comet, later ones on top.
struct SwarmPicture: Reference {
    private typealias Comet = (head: SIMD2<Double>, heading: SIMD2<Double>, tail: Double, colour: SIMD3<Double>)
    private static let tile = 16.0

    private let frame: SIMD2<Double>
    /// In pixels, as are the heads.
    private let radius: Double
    private let comets: [Comet]
    /// The comets that may touch each tile of the frame.
    private var tiles: [[Int]]
    private let tilesAcross: Int

    init(input: ReferenceInput) throws {
        let (swarm, colours, frame) = (
            try SwarmSimulation(state: input), try SwarmRule(input: input).colours, input.frame
        )
        self.frame = frame
        radius = max(
            0.6,
            try input.number("dot_size") * frame.min() * min(0.0045, 0.13 / Double(swarm.particles.count).squareRoot()))
        comets = swarm.particles.map { particle in
            let speed = particle.velocity.length
            return (
                frame / 2 + (particle.position - swarm.centre) * frame.min() / (2 * swarm.reach),
                speed > 1e-6 ? particle.velocity / speed : SIMD2(1, 0), 0.1 + min(0.9 * speed, 8),
                colours[particle.genome]
            )
        }
        let last = (frame / Self.tile).rounded(.down)
        tilesAcross = Int(last.x) + 1
        tiles = Array(repeating: [], count: tilesAcross * (Int(last.y) + 1))
        for (index, comet) in comets.enumerated() {
            let extent = radius * (2 + comet.tail)
            guard comet.head.min() > -extent, (comet.head - frame).max() < extent else { continue }
            let ends = [-extent, extent].map {
                SIMD2<Int>(((comet.head + $0) / Self.tile).clamped(lowerBound: .zero, upperBound: last))
            }
            for y in ends[0].y...ends[1].y {
                for x in ends[0].x...ends[1].x { tiles[y * tilesAcross + x].append(index) }
            }
        }
    }

    func colour(at p: SIMD2<Double>, noise: inout RoundingNoise) -> Colour {
        let tile = SIMD2<Int>(p * frame / Self.tile)
        return tiles[tile.y * tilesAcross + tile.x].reduce(Colour(bytes: [7, 10, 18, 255])) { behind, index in
            let comet = comets[index]
            let place = (p * frame + noise.snapping() - comet.head).along(comet.heading) / radius
            let back = min(max(-place.x, 0), comet.tail)
            let glow = 1 - (pow(place.x + back, 2) + pow(place.y, 2)) / 4
            guard glow > 0 else { return behind }
            let colour = comet.colour + (1 - comet.colour) * 0.55 * pow(max(0, 1 - (place * place).sum()), 2)
            // A driver may blend in 8 bits, which rounds the opacity too.
            let opacity = pow(glow, 3) * pow(1 - back / comet.tail, 2) + noise.error(upTo: [1 / 255, 0]).x
            return Colour(SIMD4(colour, opacity)).over(behind)
        }
    }
}
