/// A function of an exact shader that plain GLSL cannot express. Its body is a fallback, which a back end replaces.
package enum Intrinsic: String, CaseIterable, Sendable {
    /// `bool ()`: whether all of this pixel's quad has come this way, so that a derivative is defined.
    case isQuadWhole
    /// `int (int level)`: the level that one of the running invocations asks for, the same for all that must share one
    /// in a lookup. The caller loops until it has had its own.
    case sharedLevel

    package var name: String { Naming.exactPrefix + rawValue }
}
