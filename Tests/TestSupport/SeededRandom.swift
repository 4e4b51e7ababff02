/// SplitMix64. tools/checks/fuzz sets the variables, for another seed and more cases.
package struct SeededRandom: RandomNumberGenerator {
    package static let rounds = Machine.variable("TWINSHADE_FUZZ_ROUNDS").flatMap { Int($0) } ?? 1

    private var state = Machine.variable("TWINSHADE_FUZZ_SEED").flatMap { UInt64($0) } ?? 1

    package init() {}

    package mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        return (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
    }

    package mutating func below(_ count: Int) -> Int { Int.random(in: 0..<count, using: &self) }

    package mutating func pick<T>(_ choices: [T]) -> T { choices[below(choices.count)] }
}
