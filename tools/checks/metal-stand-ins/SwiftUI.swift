// A stand-in for the part of SwiftUI that exports use, with Apple's signatures. It draws nothing: `show` evaluates a
// view, and each shader that the view applies is printed as JSON.
@_exported import Foundation

/// What the stand-in's one window is like.
@MainActor public enum Window {
    public static var size = CGSize(width: 0, height: 0)
    public static var environment = EnvironmentValues()
    /// How long the view has been on screen.
    public static var age = 0.0
    /// A touch that went down at the first point, and has moved to the second.
    public static var touch: (CGPoint, CGPoint)?
    fileprivate static var lastShader: Shader?

    /// Twice, so that the second pass sees any state that the first one's gestures set.
    public static func show(_ view: some View) {
        evaluate(view)
        evaluate(view)
        guard let shader = lastShader else { return }
        let arguments = shader.arguments.map { "{\"kind\": \"\($0.kind)\", \"values\": \($0.values)}" }
        print("{\"function\": \"\(shader.function.name)\", \"arguments\": [\(arguments.joined(separator: ", "))]}")
    }

    /// Each type's first value stays, as SwiftUI keeps a view's state.
    private static var kept: [ObjectIdentifier: any View] = [:]

    fileprivate static func evaluate<V: View>(_ view: V) {
        guard V.Body.self != Never.self else { return }
        let first = kept[ObjectIdentifier(V.self)] as? V ?? view
        kept[ObjectIdentifier(V.self)] = first
        evaluate(first.body)
    }
}

@MainActor @preconcurrency public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}

extension Never: View {}
extension View where Body == Never { public var body: Never { fatalError("a primitive view has no body") } }

@resultBuilder public struct ViewBuilder {
    public static func buildBlock<Content: View>(_ content: Content) -> Content { content }
}

@MainActor @preconcurrency public protocol ViewModifier {
    associatedtype Body: View
    typealias Content = Rectangle
    @ViewBuilder func body(content: Content) -> Body
}

public struct Rectangle: View {
    public typealias Body = Never
    public init() {}
}

public struct Image: Equatable, Sendable {
    public init(_ name: String, bundle: Bundle? = nil) {}
}

public struct Color: Hashable, Sendable {
    public enum RGBColorSpace: Sendable { case sRGB }
    public struct Resolved: Hashable, Sendable { public var red, green, blue, opacity: Float }

    private let resolved: Resolved

    public init(_ colorSpace: RGBColorSpace = .sRGB, red: Double, green: Double, blue: Double, opacity: Double = 1) {
        resolved = Resolved(red: Float(red), green: Float(green), blue: Float(blue), opacity: Float(opacity))
    }

    public func resolve(in environment: EnvironmentValues) -> Resolved { resolved }
}

public struct EnvironmentValues { public var displayScale: CGFloat = 1 }

@propertyWrapper public struct Environment<Value> {
    private let keyPath: KeyPath<EnvironmentValues, Value>
    public init(_ keyPath: KeyPath<EnvironmentValues, Value>) { self.keyPath = keyPath }
    @MainActor public var wrappedValue: Value { Window.environment[keyPath: keyPath] }
}

@propertyWrapper public struct State<Value> {
    private final class Box {
        var value: Value
        init(_ value: Value) { self.value = value }
    }

    private let box: Box
    public init(wrappedValue: Value) { box = Box(wrappedValue) }
    public var wrappedValue: Value {
        get { box.value }
        nonmutating set { box.value = newValue }
    }
}

public struct AnimationTimelineSchedule {
    fileprivate let isPaused: Bool
    public static func animation(minimumInterval: Double? = nil, paused: Bool = false) -> Self {
        Self(isPaused: paused)
    }
}

public struct TimelineViewDefaultContext { public let date: Date }

public struct TimelineView<Content: View>: View {
    public typealias Body = Never
    public init(
        _ schedule: AnimationTimelineSchedule, @ViewBuilder content: @escaping (TimelineViewDefaultContext) -> Content
    ) {
        Window.evaluate(content(TimelineViewDefaultContext(date: Date() + (schedule.isPaused ? 0 : Window.age))))
    }
}

@MainActor public struct DragGesture {
    public struct Value { public var location, startLocation: CGPoint }

    public init(minimumDistance: CGFloat = 10) {}
    public func onEnded(_ action: @escaping (Value) -> Void) -> Self { self }
    public func onChanged(_ action: @escaping (Value) -> Void) -> Self {
        if let (start, location) = Window.touch { action(Value(location: location, startLocation: start)) }
        return self
    }
}

public enum HoverPhase {
    case active(CGPoint)
    case ended
}

public struct GeometryProxy { public let size: CGSize }

public protocol VisualEffect: Sendable {}
public struct EmptyVisualEffect: VisualEffect { fileprivate var shader: Shader? }

extension VisualEffect {
    public func colorEffect(_ shader: Shader, isEnabled: Bool = true) -> some VisualEffect {
        EmptyVisualEffect(shader: shader)
    }
    public func layerEffect(_ shader: Shader, maxSampleOffset: CGSize, isEnabled: Bool = true) -> some VisualEffect {
        EmptyVisualEffect(shader: shader)
    }
}

extension View {
    public func modifier(_ modifier: some ViewModifier) -> some View { modifier.body(content: Rectangle()) }
    public func simultaneousGesture(_ gesture: DragGesture) -> some View { self }
    public func onContinuousHover(perform action: @escaping (HoverPhase) -> Void) -> some View { self }
    public func visualEffect(_ effect: @escaping @Sendable (EmptyVisualEffect, GeometryProxy) -> some VisualEffect)
        -> some View
    {
        Window.lastShader =
            (effect(EmptyVisualEffect(), GeometryProxy(size: Window.size)) as? EmptyVisualEffect)?.shader
        return self
    }
}

public struct ShaderLibrary: Equatable, Sendable {
    public static func bundle(_ bundle: Bundle) -> ShaderLibrary { ShaderLibrary() }
}

public struct ShaderFunction: Equatable, Sendable {
    public var name: String
    public init(library: ShaderLibrary, name: String) { self.name = name }
}

public struct Shader: Equatable, Sendable {
    public struct Argument: Equatable, Sendable {
        fileprivate let kind: String
        fileprivate let values: [Float]

        private static func vector(_ parts: [some BinaryFloatingPoint]) -> Self {
            Self(kind: parts.count == 1 ? "float" : "float\(parts.count)", values: parts.map { Float($0) })
        }

        public static func float<T: BinaryFloatingPoint>(_ x: T) -> Self { vector([x]) }
        public static func float2<T: BinaryFloatingPoint>(_ x: T, _ y: T) -> Self { vector([x, y]) }
        public static func float3<T: BinaryFloatingPoint>(_ x: T, _ y: T, _ z: T) -> Self { vector([x, y, z]) }
        public static func float4<T: BinaryFloatingPoint>(_ x: T, _ y: T, _ z: T, _ w: T) -> Self {
            vector([x, y, z, w])
        }
        public static func float2(_ size: CGSize) -> Self { vector([size.width, size.height]) }
        public static func floatArray(_ array: [Float]) -> Self { Self(kind: "array", values: array) }
        public static func image(_ image: Image) -> Self { Self(kind: "image", values: []) }
    }

    public var function: ShaderFunction
    public var arguments: [Argument]

    public init(function: ShaderFunction, arguments: [Argument]) {
        self.function = function
        self.arguments = arguments
    }
}
