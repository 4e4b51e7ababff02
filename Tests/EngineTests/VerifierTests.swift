import ShaderIR
import Testing

@Suite struct VerifierTests {
    struct Fault: CustomTestStringConvertible {
        let testDescription: String
        let rule: MalformedProgram.Rule
        /// The first node with this operation is damaged.
        let op: Opcode
        let damage: @Sendable (inout Node) -> Void

        init(
            _ name: String, _ rule: MalformedProgram.Rule, _ op: Opcode,
            _ damage: @escaping @Sendable (inout Node) -> Void
        ) {
            testDescription = name
            self.rule = rule
            self.op = op
            self.damage = damage
        }
    }

    static let faults = [
        Fault("a missing operand", .operandCount, .add) { $0.b = noValue },
        Fault("an extra operand", .operandCount, .squareRoot) { $0.b = $0.a },
        Fault("a use before the definition", .definedBeforeUse, .add) { $0.a = 1000 },
        Fault("a use of a store", .definedBeforeUse, .output) { $0.a -= 1 },
        Fault("reals in integer arithmetic", .types, .less) { $0.op = .intLess },
        Fault("a result of the wrong type", .types, .add) { $0.isReal = false },
        Fault("a load of the wrong type", .types, .load) { $0.isReal = false },
        Fault("an unknown variable", .variable, .load) { $0.variable = 9 },
        Fault("a variable on arithmetic", .variable, .add) { $0.variable = 0 },
        Fault("another operation's payload", .payload, .add) { $0.payload = .constantDivisor },
        Fault("an entry past the table", .payload, .broadcast) { $0.payload = .constant(99) },
        Fault("a hazard that the operation cannot have", .payload, .checkDefined) { $0.payload = .check(0) },
        Fault("an exit from no block", .nesting, .exit) { $0.payload = .label(9) },
        Fault("an if that ends as a loop", .nesting, .join) { $0.op = .endLoop },
        Fault("an else in a loop", .nesting, .endLoop) { $0.op = .otherwise },
        Fault("an unknown call", .call, .add) { $0.call = 3 },
    ]

    static func soundProgram() throws -> ScalarProgram {
        let b = Builder(checksHazards: true, contracts: false)
        let port = Metadata.Port(name: "x", component: 0, isReal: true)
        let x = b.input(port)
        let sum = b.declare([true], values: [x])
        try b.block { end in
            try b.loop {
                try b.branch(b.less(b.real(4), b.load(sum))) { b.exit(end) }
                let root = b.emit(.squareRoot, b.guarded(x, .sqrtNegative, where: b.less(x, b.real(0))))
                b.store(b.add(b.load(sum), root), in: sum)
            }
        }
        b.store(x, in: sum)
        b.output(b.load(sum), to: port)
        return b.program
    }

    static func brokenRule(of program: ScalarProgram) -> MalformedProgram.Rule? {
        do { try program.verify() } catch { return error.rule }
        return nil
    }

    @Test func aSoundProgramPasses() throws {
        #expect(try Self.brokenRule(of: Self.soundProgram()) == nil)
        #expect(try Self.brokenRule(of: Self.soundProgram().optimised()) == nil)
    }

    @Test(arguments: faults) func aFaultIsCaught(fault: Fault) throws {
        var program = try Self.soundProgram()
        let index = try #require(program.nodes.firstIndex { $0.op == fault.op })
        fault.damage(&program.nodes[index])
        #expect(Self.brokenRule(of: program) == fault.rule)
    }

    @Test func aBlockThatNeverEndsIsCaught() throws {
        var program = try Self.soundProgram()
        let end = try #require(program.nodes.lastIndex { $0.op == .join })
        program.nodes.removeSubrange(end...)
        #expect(Self.brokenRule(of: program) == .nesting)
    }
}
