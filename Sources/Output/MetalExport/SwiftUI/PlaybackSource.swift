/// The internal Swift of a package: the clock, the pointer, and the packing of arguments. A scene gets only the parts
/// that it needs, so a still one is not redrawn, and one with no pointer takes no touches.
struct PlaybackSource {
    let scene: SwiftUIScene

    private var followsPointer: Bool { scene.hostArguments.contains(where: \.followsPointer) }
    private var hasTracks: Bool { scene.parameters.contains { $0.track != nil } }
    private var isAnimated: Bool {
        hasTracks || scene.hostArguments.contains { [.time, .frame, .date, .button].contains($0) }
    }

    var text: String {
        let sections: [String?] = [
            "import SwiftUI", playback, followsPointer ? Self.pointer : nil, Self.arguments,
            scene.hostArguments.contains(.date) ? Self.date : nil, hasTracks ? Self.track : nil,
        ]
        return sections.compactMap(\.self).joined(separator: "\n\n")
    }

    /// Its `Shader.Argument`, given `moment`.
    static func expression(for argument: HostArgument) -> String {
        switch argument {
        case .time: ".float(moment.time)"
        case .frame: ".float((moment.time * 60 + 1e-6).rounded(.down))"
        case .pointer: "argument(moment.pointer.position)"
        case .drag: "argument(moment.pointer.drag)"
        case .press: "argument(moment.pointer.press)"
        case .button: "moment.pointer.button(at: moment.date)"
        case .date: "argument(moment.date)"
        }
    }

    private var playback: String {
        let pointer = followsPointer ? ", pointer: pointer" : ""
        return """
            /// Everything from outside that a frame depends on.
            struct Moment {
                let time: Double
                let date: Date
                let environment: EnvironmentValues\(followsPointer ? "\n    let pointer: Pointer" : "")
            }

            struct Playback<Content: View>: View {
                private let time: Double?
                private let content: (Moment) -> Content
                @Environment(\\.self) private var environment
                @State private var start = Date()\(followsPointer ? "\n    @State private var pointer = Pointer()" : "")

                init(time: Double?, content: @escaping (Moment) -> Content) {
                    self.time = time
                    self.content = content
                }

                var body: some View {
                    TimelineView(.animation(minimumInterval: nil, paused: \(isAnimated ? "time != nil" : "true"))) { context in
                        let elapsed = max(0, context.date.timeIntervalSince(start))
                        content(Moment(time: time ?? elapsed, date: context.date, environment: environment\(pointer)))
                    }\(followsPointer ? "\n" + Self.gestures.indented(2) : "")
                }
            }
            """
    }

    private static let gestures = """
        .simultaneousGesture(
            DragGesture(minimumDistance: 0)
                .onChanged { value in
                    if pointer.heldSince == nil { pointer.heldSince = Date() }
                    pointer.position = value.location
                    pointer.drag = value.location
                    pointer.press = value.startLocation
                }
                .onEnded { _ in pointer.heldSince = nil }
        )
        .onContinuousHover { phase in
            if case .active(let location) = phase { pointer.position = location }
        }
        """

    private static let pointer = """
        /// In points from the top left. Each is nil until it has happened.
        struct Pointer {
            var position: CGPoint?
            var drag: CGPoint?
            var press: CGPoint?
            var heldSince: Date?

            /// Whether it is held, and whether it went down within a frame of this date.
            func button(at date: Date) -> Shader.Argument {
                guard let heldSince else { return .float2(0.0, 0.0) }
                return .float2(1.0, date.timeIntervalSince(heldSince) < 1.0 / 60 ? 1.0 : 0.0)
            }
        }

        func argument(_ point: CGPoint?) -> Shader.Argument {
            guard let point else { return .float3(0.0, 0.0, 0.0) }
            return .float3(point.x, point.y, 1)
        }
        """

    private static let arguments = """
        extension Shader {
            func sized(_ size: CGSize) -> Shader { Shader(function: function, arguments: [.float2(size)] + arguments) }
        }

        /// sRGB with straight alpha. `Shader.Argument.color` would premultiply it, and round it to 16 bits.
        func numbers(_ colour: Color.Resolved) -> [Double] {
            [colour.red, colour.green, colour.blue, colour.opacity].map { Double($0) }
        }

        /// Cut or padded to `count` numbers. An integer that a float may not hold is split into its high and low 16 bits.
        func argument(_ numbers: [Double], count: Int, in range: ClosedRange<Double>? = nil, isSplit: Bool = false) -> Shader.Argument {
            var floats: [Float] = []
            for index in 0..<count {
                var number = index < numbers.count ? numbers[index] : 0
                if let range { number = min(max(number, range.lowerBound), range.upperBound) }
                if isSplit {
                    let bits = UInt32(truncatingIfNeeded: Int64(min(max(number, -0x1p31), 0x1p32 - 1)))
                    floats += [Float(bits >> 16), Float(bits & 0xFFFF)]
                } else {
                    floats.append(Float(number))
                }
            }
            switch floats.count {
            case 1: return .float(floats[0])
            case 2: return .float2(floats[0], floats[1])
            case 3: return .float3(floats[0], floats[1], floats[2])
            case 4: return .float4(floats[0], floats[1], floats[2], floats[3])
            default: return .floatArray(floats)
            }
        }
        """

    private static let date = """
        func argument(_ date: Date) -> Shader.Argument {
            let calendar = Calendar(identifier: .gregorian)
            let day = [Calendar.Component.year, .month, .day].map { Double(calendar.component($0, from: date)) }
            return .float4(day[0], day[1], day[2], date.timeIntervalSince(calendar.startOfDay(for: date)))
        }
        """

    private static let track = """
        /// A parameter's keyframes, as values at even steps of time.
        struct Track: Sendable {
            private let start: Double
            private let rate: Double
            private let values: [[Double]]

            init(start: Double, rate: Double, rows: String) {
                self.start = start
                self.rate = rate
                values = rows.split(separator: "\\n").map { row in row.split(separator: " ").compactMap { Double($0) } }
            }

            func value(at time: Double) -> [Double] {
                let place = min(max(0, (time - start) * rate), Double(values.count - 1))
                let index = Int(place)
                let share = place - Double(index)
                let next = values[min(index + 1, values.count - 1)]
                return zip(values[index], next).map { (from: Double, to: Double) in from + (to - from) * share }
            }
        }
        """
}
