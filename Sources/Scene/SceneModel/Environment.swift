import Diagnostics
import Pixels

/// The values that expressions see at one moment of a frame.
struct Environment {
    var input: FrameInput
    var parameters: [String: [Double]]
    var layouts: [String: ImageLayout] = [:]
    var target: PixelSize?
    var provided: [String: [String: Double]] = [:]
    var step = 0
    var face = 0
    var index = 0
    var workScale = 1
    var isSoftware = false

    mutating func derive(_ values: [(name: String, components: [Expression])]) {
        for (name, components) in values { parameters[name] = components.map(value) }
    }

    func value(_ expression: Expression) -> Double {
        switch expression {
        case .number(let number): number
        case .host(let host): value(host)
        case .parameter(let name, let component): parameters[name]![component]
        case .extent(let name, let axis):
            layouts[name].map { Double([$0.size.width, $0.size.height, $0.depth][axis]) } ?? 0
        case .channelBits(let name): Double(layouts[name]?.format.channelBits ?? 0)
        case .provided(let buffer, let name): provided[buffer]?[name] ?? 0
        case .apply(let operation, let operands): operation(operands.map(value))
        }
    }

    /// Rounded down, raised to the least of `range` and refused above it.
    func count(_ expression: Expression, in range: ClosedRange<Int>, of what: String) throws -> Int {
        let count = value(expression)
        guard count <= Double(range.upperBound) else {
            throw Diagnostic(.tooLarge, "\(what) comes to \(count.compact); the limit is \(range.upperBound)")
        }
        return Int(max(count, Double(range.lowerBound)))
    }

    private func value(_ host: HostValue) -> Double {
        switch host {
        case .width: Double(input.size.width)
        case .height: Double(input.size.height)
        case .time: input.time
        case .delta: input.delta
        case .frame: Double(input.frame)
        case .step: Double(step)
        case .face: Double(face)
        case .index: Double(index)
        case .workScale: Double(workScale)
        case .software: isSoftware ? 1 : 0
        case .targetWidth: Double((target ?? input.size).width)
        case .targetHeight: Double((target ?? input.size).height)
        case .pointerX: input.pointer.position.x
        case .pointerY: input.pointer.position.y
        case .dragX: input.pointer.drag.x
        case .dragY: input.pointer.drag.y
        case .pressX: input.pointer.press.x
        case .pressY: input.pointer.press.y
        case .held: input.pointer.isHeld ? 1 : 0
        case .pressed: input.pointer.wasPressed ? 1 : 0
        case .rightHeld: input.pointer.isRightHeld ? 1 : 0
        case .year: Double(input.date.year)
        case .month: Double(input.date.month)
        case .day: Double(input.date.day)
        case .seconds: input.date.secondsSinceMidnight
        }
    }
}
