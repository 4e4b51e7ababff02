import Diagnostics
import LaneCode
import SceneModel
import ShaderIR

/// Words what goes wrong in memory, and enters it in the log. Each method returns the occurrence's bit.
final class MemoryReport {
    let groupSize: Int
    /// Such as "invocation 3,0,0", from a number that counts from 0.
    let describe: (Int) -> String
    private let executable: Executable
    private let bindings: Bindings
    private let log: HazardLog
    private var bits: [HazardAt: UInt32] = [:]

    private struct HazardAt: Hashable {
        let hazard: Hazard
        let instruction: Int
    }

    init(_ executable: Executable, bindings: Bindings, log: HazardLog, describe: @escaping (Int) -> String) {
        self.executable = executable
        self.bindings = bindings
        self.log = log
        self.describe = describe
        groupSize = executable.invocationsPerGroup
    }

    /// A word of the memory that an instruction accesses, as the author would write it.
    private func element(_ word: Int, at instruction: Int) -> String {
        let entry = executable.code.instructions[instruction].buffer
        let memory = executable.metadata.buffers[entry]
        if let image = bindings.storage[memory.name]?.image {
            return image.name(ofTexel: word / 4, in: Naming.authorsName(memory.name))
        }
        guard let (name, shape) = executable.memoryUse?.shapes[entry] else { return memory.name }
        return String((name + shape.path(to: 4 * (word % (memory.sharedWords ?? .max)))).trimmingPrefix("."))
    }

    func node(at instruction: Int) -> SyntaxNode? {
        executable.occurrence(of: .dataRace, at: instruction).node
    }

    private func enter(_ occurrence: HazardOccurrence) -> UInt32 {
        var occurrence = occurrence
        occurrence.pass = bindings.pass
        return log.bit(for: occurrence, rank: bindings.draw << 32)
    }

    /// For a hazard whose wording names only the word.
    func access(_ hazard: Hazard, at instruction: Int, word: Int) -> UInt32 {
        if let bit = bits[HazardAt(hazard: hazard, instruction: instruction)] { return bit }
        let bit = enter(
            executable.occurrence(of: hazard, at: instruction, about: .variable(element(word, at: instruction))))
        bits[HazardAt(hazard: hazard, instruction: instruction)] = bit
        return bit
    }

    func divergence(at barrier: Int, reachedBy count: Int, without absent: Int) -> UInt32 {
        if let bit = bits[HazardAt(hazard: .barrierDivergence, instruction: barrier)] { return bit }
        var occurrence = executable.occurrence(
            of: .barrierDivergence, at: barrier, operands: ["\(count)", "\(groupSize)"])
        occurrence.message += "; \(describe(absent)) has returned or gone another way"
        let bit = enter(occurrence)
        bits[HazardAt(hazard: .barrierDivergence, instruction: barrier)] = bit
        return bit
    }

    func race(
        between first: RaceDetector.Access, and second: RaceDetector.Access, word: Int, isHarmless: Bool,
        lacksOnlyFence: Bool
    ) -> UInt32 {
        let name = "'\(element(word, at: Int(second.instruction)))'"
        var sides = [first, second].map { access in
            (
                occurrence: executable.occurrence(of: .dataRace, at: Int(access.instruction)),
                invocation: Int(access.invocation) - 1
            )
        }
        let reads = sides.map { $0.occurrence.operation == .loadMemory }
        if reads[0] == reads[1] ? sides[0].occurrence.place < sides[1].occurrence.place : reads[1] { sides.reverse() }
        var race = sides[0].occurrence
        let other = sides[1].occurrence
        race.other = (other.place, other.node)
        race.isHarmless = isHarmless
        let line = other.place.file == race.place.file ? "line \(other.place.line)" : "\(other.place.wholeLine)"
        race.message =
            "\(race.node?.quotation ?? "this") \(race.operation.verb) \(name) in \(describe(sides[0].invocation)), and "
            + "\(other.node?.quotation ?? "the code") at \(line) \(other.operation.verb) it in \(describe(sides[1].invocation))"
        let entries = [first, second].map { executable.code.instructions[Int($0.instruction)].buffer }
        let isShared = executable.metadata.buffers[entries[1]].sharedWords != nil
        let isOneGroup = sides[0].invocation / groupSize == sides[1].invocation / groupSize
        if isOneGroup { race.barrierIsForShared = isShared }
        if isHarmless {
            race.message += "; both write the same value"
            race.cure = "let one invocation write it"
        } else if !isOneGroup {
            race.message +=
                executable.source.stage == .compute
                ? ", of another work group; nothing orders the two" : "; nothing orders the two"
            race.cure = "use an atomic function, write to a second buffer or image, or split the pass in two"
        } else if lacksOnlyFence {
            race.message += ", with no memory barrier between; barrier() alone orders only shared variables"
            race.cure = "call groupMemoryBarrier() before the barrier()"
        } else {
            race.message += ", with no barrier between"
            let isOneWarp =
                sides[0].invocation % groupSize / Lanes.perChunk == sides[1].invocation % groupSize / Lanes.perChunk
            if isOneWarp, reads == [false, true] {
                race.message += "; some GPUs run the two in lockstep, but GLSL does not promise it"
            }
            if !isShared {
                race.cure = "use an atomic function, or put groupMemoryBarrier() and barrier() between the two"
            }
        }
        if entries[0] != entries[1] { race.message += "; the scene binds both names to the same memory" }
        return enter(race)
    }
}

extension Opcode {
    fileprivate var verb: String {
        self == .loadMemory ? "reads" : self == .storeMemory ? "writes" : "atomically accesses"
    }
}
