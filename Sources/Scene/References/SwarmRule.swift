import Platform

/// Swarm Chemistry, one step at a time. The state is kept in float32, as on the GPU, and the arithmetic is in doubles.
package struct SwarmRule {
    package struct Particle: Equatable {
        package var position: SIMD2<Double>
        package var velocity: SIMD2<Double>
        package var genome: Int
        /// How far float32 arithmetic may have moved the latest velocity. Infinite with a neighbour at the edge of sight.
        var slack = 0.0
    }

    package enum Solver { case allPairs, bins }

    /// Radius, normal and largest speed, cohesion, alignment, separation, whim and pace.
    private let genomes: [SIMD8<Double>]
    let colours: [SIMD3<Double>]
    let spread: Double
    let wraps: Bool
    private let seed: UInt32
    /// For each genome, one past its last particle.
    private let ends: [Int]

    package init(input: ReferenceInput) throws {
        let genes = ["radius", "normal_speed", "max_speed", "cohesion", "alignment", "separation", "whim", "pace"]
        let rows = try input.rows(of: "genomes", genes + ["red", "green", "blue", "end"])
        genomes = rows.map { SIMD8($0.prefix(8)) }
        colours = rows.map { SIMD3($0[8...10]) }
        ends = rows.map { Int($0[11]) }
        spread = Double(Float(try input.number("spread")))
        wraps = try input.flag("world")
        seed = UInt32(try input.whole("seed", in: 0...Int(UInt32.max)))
    }

    package var start: [Particle] {
        parallelMap(count: ends[ends.count - 1]) { index in
            Particle(
                position: (spread / 2 * pair(.max, index, 0)).asFloats, velocity: (5 * pair(.max, index, 2)).asFloats,
                genome: ends.firstIndex { index < $0 }!)
        }
    }

    /// `step` counts from 0.
    package func advanced(_ old: [Particle], step: Int, by solver: Solver = .bins) -> [Particle] {
        let side = 1.001 * max(1, genomes.map { $0[0] }.max()!)
        // A lattice that repeats, as the wrapped world does. In the open one, far places share a bin.
        let across = min(Int(Double(old.count).squareRoot()), wraps ? Int(spread / side) : .max)
        guard solver == .bins, across >= 3 else {
            return parallelMap(count: old.count, grain: 32) { index in
                var sums = Sums()
                for other in old.indices where other != index { add(old[other], to: &sums, of: old[index]) }
                return moved(old[index], index: index, step: UInt32(step), sums: sums)
            }
        }
        let cells = old.map { particle in
            let cell = (particle.position / (wraps ? spread / Double(across) : side)).rounded(.down)
            return (SIMD2(Int(cell.x), Int(cell.y)) % across &+ across) % across
        }
        var starts = [Int](repeating: 0, count: across * across + 1)
        for cell in cells { starts[cell.y * across + cell.x] += 1 }
        for bin in starts.indices.dropFirst() { starts[bin] += starts[bin - 1] }
        var order = Array(old.indices)
        for (index, cell) in cells.enumerated().reversed() {
            starts[cell.y * across + cell.x] -= 1
            order[starts[cell.y * across + cell.x]] = index
        }
        let sorted = order.map { old[$0] }
        let results = parallelMap(count: old.count, grain: 32) { [starts, order] slot in
            var sums = Sums()
            let cell = cells[order[slot]]
            for around in 0..<9 {
                let bin =
                    (cell.y + around / 3 + across - 1) % across * across + (cell.x + around % 3 + across - 1) % across
                for other in starts[bin]..<starts[bin + 1] where other != slot {
                    add(sorted[other], to: &sums, of: sorted[slot])
                }
            }
            return moved(sorted[slot], index: order[slot], step: UInt32(step), sums: sums)
        }
        var new = old
        for (index, particle) in zip(order, results) { new[index] = particle }
        return new
    }

    /// The shortest way from one place to another.
    func offset(from a: SIMD2<Double>, to b: SIMD2<Double>) -> SIMD2<Double> {
        func shortest(_ d: Double) -> Double { wraps && abs(d) > spread / 2 ? d - spread * (d / spread).rounded() : d }
        return SIMD2(shortest(b.x - a.x), shortest(b.y - a.y))
    }

    private struct Sums {
        var count = 0.0
        var (offsets, velocities, repulsion) = (SIMD2<Double>.zero, SIMD2<Double>.zero, SIMD2<Double>.zero)
        /// The sum of the magnitudes of the terms of `repulsion`, with what an error in an offset adds to each.
        var repulsionScale = 0.0
        var isBorderline = false
    }

    @inline(__always) private func add(_ other: Particle, to sums: inout Sums, of particle: Particle) {
        let (offset, radius) = (offset(from: particle.position, to: other.position), genomes[particle.genome][0])
        let squared = offset.x * offset.x + offset.y * offset.y
        // Across the seam of a wrapped world, an offset is a difference of numbers as large as the world.
        let scale = offset == other.position - particle.position ? 0 : spread
        if abs(squared - radius * radius) < 0x1p-21 * radius * (radius + scale) { sums.isBorderline = true }
        if wraps, abs(max(abs(offset.x), abs(offset.y)) / spread - 0.5) < 0x1p-22, squared < radius * radius {
            sums.isBorderline = true
        }
        guard squared < radius * radius else { return }
        let divisor = squared == 0 ? 0.001 : squared
        sums.count += 1
        sums.offsets += offset
        sums.velocities += other.velocity
        sums.repulsion -= offset / divisor
        sums.repulsionScale += (abs(offset.x) + abs(offset.y) + scale) / divisor
    }

    private func moved(_ particle: Particle, index: Int, step: UInt32, sums: Sums) -> Particle {
        let genes = genomes[particle.genome]
        var acceleration = 0.5 * pair(step, index, 0)
        if sums.count > 0 {
            acceleration = genes[3] * sums.offsets / sums.count + genes[5] * sums.repulsion
            acceleration += genes[4] * (sums.velocities / sums.count - particle.velocity)
            if random(step, index, 2) < genes[6] { acceleration += 5 * pair(step, index, 0) }
        }
        func cut(_ v: SIMD2<Double>) -> SIMD2<Double> { v.length > genes[2] ? v * genes[2] / v.length : v }
        let pushed = particle.velocity + acceleration
        var velocity = cut(pushed)
        let speed = velocity == .zero ? 0.001 : velocity.length
        velocity = cut(velocity + genes[7] * velocity * (genes[1] - speed) / speed)
        // Rounding in a float32 sum grows with the root of its length. Keeping pace then magnifies a slow velocity.
        let scale = 40 + genes[3] * (genes[0] + (wraps ? spread : 0)) + genes[5] * sums.repulsionScale
        let slack =
            0x1p-22 * (2 + sums.count.squareRoot()) * scale * max(1, velocity.length / max(pushed.length, 1e-30))
        return Particle(
            position: offset(from: .zero, to: particle.position + velocity).asFloats, velocity: velocity.asFloats,
            genome: particle.genome, slack: sums.isBorderline ? .infinity : slack)
    }

    private func random(_ step: UInt32, _ index: Int, _ draw: UInt32) -> Double {
        func mixed(_ word: UInt32) -> UInt32 {
            let state = word &* 747_796_405 &+ 2_891_336_453
            let shuffled = (state >> (state >> 28 + 4) ^ state) &* 277_803_737
            return shuffled >> 22 ^ shuffled
        }
        return Double(mixed(mixed(mixed(mixed(seed) &+ step) &+ UInt32(index)) &+ draw) >> 8) * 0x1p-24
    }

    private func pair(_ step: UInt32, _ index: Int, _ draw: UInt32) -> SIMD2<Double> {
        2 * SIMD2(random(step, index, draw), random(step, index, draw + 1)) - 1
    }
}

extension SIMD2<Double> {
    fileprivate var asFloats: Self { SIMD2(Double(Float(x)), Double(Float(y))) }
}
