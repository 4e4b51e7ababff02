import Calling
import Diagnostics
import Dialects
import SceneLoading
import Synchronization

/// One function of a shader or of a file of functions. It is compiled when it is first called, and the arguments choose
/// among its overloads.
///
/// Every call is synchronous, needs no display, and may be made from any thread, several at once.
public struct ShaderFunction: Sendable {
    /// A float passes if it is within any one of these; with none, within about 1e-5. Integers must be equal.
    public struct Tolerance: Sendable {
        fileprivate let bounds: Calling.Tolerance

        public init(absolute: Double? = nil, relative: Double? = nil, ulps: Double? = nil) {
            bounds = Calling.Tolerance(absolute: absolute, relative: relative, ulps: ulps)
        }
    }

    private final class Overloads: Sendable {
        /// By the types and the sizes of the arguments.
        let loaded = Mutex<[String: CalledFunction]>([:])
    }

    private let name: String
    private let request: SceneRequest
    private let timeline: Timeline
    private let overloads = Overloads()

    /// - Parameters:
    ///   - name: Such as `luma`, or `luma(vec3)` for one overload.
    ///   - file: A path, or anything else that `ShaderScene` opens.
    ///   - values: Uniforms, written as for `--set`.
    ///   - inputs: Files for samplers, those among its parameters too.
    ///   - frame: The size and the time that its uniforms give.
    public init(
        _ name: String, in file: String, values: [String: String] = [:], inputs: [String: String] = [:],
        frame: ShaderScene.Frame = ShaderScene.Frame(), options: ShaderScene.Options = ShaderScene.Options()
    ) throws(TwinshadeError) {
        self.name = name
        request = try publicly { try options.request(for: file, values: values, inputs: inputs) }
        timeline = try publicly { try frame.timeline() }
    }

    /// `Result` takes what the function returns, and then its `out` and `inout` parameters if it has room for them.
    public func callAsFunction<each Argument: ShaderValue, Result: ShaderValue>(
        _ arguments: repeat each Argument, on processor: ShaderScene.Processor = .cpu
    ) throws(TwinshadeError) -> Result {
        var values: [any ShaderValue] = []
        for argument in repeat each arguments { values.append(argument) }
        return try publicly {
            let (plan, function) = try prepare(from: values, to: values)
            let results: [Double] = try function.results(
                of: plan.source(for: function).next(upTo: 1)!, on: devices([processor])[0])
            let returned = Array(results.prefix(function.signature.result?.components.count ?? 0))
            guard let result = Result(components: results) ?? Result(components: returned) else {
                throw Diagnostic(.typeMismatch, "what `\(function.signature.prototype)` gives is no \(Result.self)")
            }
            return result
        }
    }

    /// Holds the function to `reference`, at seeded random points of a box, with awkward values among them.
    /// With `Double`s the reference has more bits than the shader. It is given exactly the floats that the shader is.
    public func compare<each Argument: ShaderValue, Result: ShaderValue>(
        from least: repeat each Argument, to greatest: repeat each Argument, calls: Int = 65536,
        within tolerance: Tolerance = Tolerance(), on processors: [ShaderScene.Processor] = [.gpu, .cpu],
        reference: @escaping (repeat each Argument) -> Result
    ) throws(TwinshadeError) -> Assessment {
        var ends: (least: [any ShaderValue], greatest: [any ShaderValue]) = ([], [])
        for value in repeat each least { ends.least.append(value) }
        for value in repeat each greatest { ends.greatest.append(value) }
        let sizes: [Int] = ends.least.map(\.components.count)
        func expected(for arguments: [Double]) throws -> [Double] {
            var rest: ArraySlice<Double> = arguments[...]
            var sizes: ArraySlice<Int> = sizes[...]
            func next<T: ShaderValue>(_ type: T.Type) throws -> T {
                let numbers = Array(rest.prefix(sizes.removeFirst()))
                rest = rest.dropFirst(numbers.count)
                guard let value = T(components: numbers) else {
                    throw Diagnostic(.typeMismatch, "the function is given \(numbers), which is no \(type)")
                }
                return value
            }
            return reference(repeat try next((each Argument).self)).components
        }
        return try publicly {
            guard calls > 0, !processors.isEmpty else {
                throw Diagnostic(.badValue, "a comparison needs a call and a processor")
            }
            var (plan, function) = try prepare(from: ends.least, to: ends.greatest)
            plan.pattern = .random(calls: calls)
            let source = try ReferencedCalls(plan.source(for: function), of: function, reference: expected)
            var check = CallCheck(function, on: devices(processors))
            check.tolerance = tolerance.bounds
            let outcome: CallOutcome = try check.run(source)
            return Assessment(
                outcome.verdict ?? .ok, summary: outcome.summary,
                uncheckedShare: Double(outcome.callsSetAside) / Double(outcome.calls),
                findings: outcome.findings.map { ($0.finding, $0.calls, $0.diagnostic) })
        }
    }

    private func prepare(from least: [any ShaderValue], to greatest: [any ShaderValue]) throws -> (
        CallPlan, CalledFunction
    ) {
        let words: [String] = try zip(least, greatest).map { low, high in
            guard low.components.count == high.components.count else {
                throw Diagnostic(.badValue, "the two ends of a range must have one size")
            }
            func text(_ number: Double) -> String {
                low is Bool ? "\(number != 0)" : low is any BinaryInteger ? number.compact : "\(number)"
            }
            return zip(low.components, high.components).map {
                $0 == $1 || $0.isNaN ? text($0) : text($0) + ".." + text($1)
            }
            .joined(separator: ",")
        }
        var plan = CallPlan(function: name, arguments: words)
        plan.arguments.typeNames = least.map(typeNames)
        let key: String = least.map { "\(type(of: $0)) \($0.components.count)" }.joined(separator: ",")
        let function: CalledFunction = try overloads.loaded.withLock { $0[key] } ?? plan.load(request, at: timeline)
        overloads.loaded.withLock { $0[key] = function }
        return (plan, function)
    }

    private func devices(_ processors: [ShaderScene.Processor]) -> [Device] {
        processors.map { $0 == .gpu && request.gpuArithmetic == nil ? Device.gpu : .cpu }.uniqued
    }
}
