import Diagnostics
import SceneModel

/// A call or a loop in the inlined shader.
struct TraceScope: Equatable {
    let id: Int
    let span: Int
    /// Nil for a loop.
    let function: String?
}

struct TraceNote {
    /// Empty at the start of a loop's turn.
    let name: String
    let type: ValueType?
    let span: Int
    let scopes: [TraceScope]
    /// One component of the vector was stored; the next note may show the rest of the same assignment.
    let isPartial: Bool
    /// How many of the first components are indices, one for each `…` of the name.
    let indices: Int
}

/// One pixel's named values in the order they were assigned. Loops are folded as they run, so memory stays small.
package final class Trace {
    /// What a trace is to keep.
    package struct Request: Sendable {
        fileprivate var watch: String?
        fileprivate var most: Int?
        package private(set) var purpose = Executable.Purpose.tracing

        /// With a limit of its own, the watched name is one that Twinshade has added.
        package init(watching watch: String? = nil, upTo most: Int? = nil) {
            self.watch = watch
            self.most = most
        }

        /// `steps`, and nothing else.
        package static var everyStep: Request {
            var request = Request()
            request.purpose = .debugging
            return request
        }
    }

    package struct Assignment {
        package fileprivate(set) var name: String
        package let type: ValueType?
        package let place: SourcePlace
        package var values: [Double] = []
        package var taint: UInt32 = 0
        /// The turn of each loop around it, from 1, outermost first.
        package let turns: [Int]
        let isPartial: Bool
        /// Tells it from the other assignments of its trace, and is the same whenever the pixel is traced again.
        package let serial: Int
    }

    package enum Entry {
        case assignment(Assignment)
        case call(Group)
        case loop(Group)
    }

    package final class Group {
        package let name: String
        package let place: SourcePlace
        /// For a loop, those of its first and last turns that are kept; for a call, its one body as turn 1.
        package fileprivate(set) var turns: [(number: Int, entries: [Entry])] = []
        fileprivate let scope: TraceScope?

        fileprivate init(_ scope: TraceScope?, place: SourcePlace) {
            self.scope = scope
            self.place = place
            name = scope?.function ?? ""
            if scope == nil || scope?.function != nil { turns = [(1, [])] }
        }

        fileprivate func append(_ entry: Entry) { turns[turns.count - 1].entries.append(entry) }
    }

    package static let mostWatched = 10_000

    package var entries: [Entry] {
        flush()
        return open[0].turns[0].entries
    }

    /// Every assignment to the watched name, up to `mostWatched`.
    package var watched: [Assignment] {
        flush()
        return matches
    }

    /// Those in `entries` and those in `watched`, some of them twice.
    package var assignments: [Assignment] {
        func flattened(_ entries: [Entry]) -> [Assignment] {
            entries.flatMap { entry -> [Assignment] in
                switch entry {
                case .assignment(let assignment): [assignment]
                case .call(let group), .loop(let group): group.turns.flatMap { flattened($0.entries) }
                }
            }
        }
        return flattened(entries) + watched
    }

    package internal(set) var steps: StepLog?
    package private(set) var names: Set<String> = []

    /// Of all loops together, and where the one with the most is.
    package private(set) var totalTurns = 0
    package private(set) var longestLoop: SourcePlace?

    private var mostTurns = 0
    private let request: Request
    private var open = [Group(nil, place: SourcePlace(""))]
    private var pending: Assignment?
    private var matches: [Assignment] = []
    private var serial = 0
    /// By span. Finding a place takes a search, and a loop asks for the same ones at every turn.
    private var places: [Int: SourcePlace] = [:]

    package init(_ request: Request) { self.request = request }

    func record(_ note: TraceNote, component: Int, value: Double, taint: UInt32, source: ShaderSource) {
        if component == 0 {
            let place = place(ofSpan: note.span, in: source)
            // The parts of one vector assignment may have spans of their own.
            if let earlier = pending, earlier.isPartial, note.isPartial, earlier.name == note.name,
                earlier.place.line == place.line, earlier.place.file == place.file
            {
                pending = nil
            }
            flush()
            enter(note.scopes, source: source)
            guard !note.name.isEmpty else { return beginTurn() }
            let turns = open.filter { $0.scope != nil && $0.name.isEmpty }.map { $0.turns.last?.number ?? 0 }
            pending = Assignment(
                name: note.name, type: note.type, place: place, turns: turns, isPartial: note.isPartial, serial: serial)
            serial += 1
        }
        if component < note.indices {
            return pending?.name.replace("…", with: String(Int(value)), maxReplacements: 1) ?? ()
        }
        pending?.values.append(value)
        // A vector is often filled a part at a time, and its other parts are not being used yet.
        if !note.isPartial { pending?.taint |= taint }
    }

    private func place(ofSpan span: Int, in source: ShaderSource) -> SourcePlace {
        if let known = places[span] { return known }
        let place = source.place(ofSpan: span)
        places[span] = place
        return place
    }

    private func flush() {
        guard let assignment = exchange(&pending, with: nil) else { return }
        let root = Naming.variable(in: assignment.name)
        let isAuthors = assignment.place.line > 0
        let isWatched = root == request.watch || assignment.name == request.watch
        if isWatched, isAuthors || request.most != nil, matches.count < request.most ?? Self.mostWatched {
            matches.append(assignment)
        }
        guard isAuthors else { return }
        names.insert(root)
        open[open.count - 1].append(.assignment(assignment))
    }

    private func enter(_ scopes: [TraceScope], source: ShaderSource) {
        let kept = zip(open.dropFirst(), scopes).prefix { $0.scope == $1 }.count
        open.removeLast(open.count - 1 - kept)
        for scope in scopes[kept...] {
            let group = Group(scope, place: place(ofSpan: scope.span, in: source))
            open[open.count - 1].append(scope.function == nil ? .loop(group) : .call(group))
            open.append(group)
        }
    }

    private func beginTurn() {
        let loop = open[open.count - 1]
        loop.turns.append(((loop.turns.last?.number ?? 0) + 1, []))
        totalTurns += 1
        if let number = loop.turns.last?.number, number > mostTurns {
            mostTurns = number
            longestLoop = loop.place
        }
        // The first two and the last two, of which the very last is often just the failing test.
        if loop.turns.count > 4 { loop.turns.remove(at: 2) }
    }
}
