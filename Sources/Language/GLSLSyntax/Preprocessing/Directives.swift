/// A version of GLSL, as `#version` names it.
package struct GLSLVersion: Hashable, Sendable, CustomStringConvertible {
    package static let es100 = GLSLVersion(100, isES: true)
    package static let es300 = GLSLVersion(300, isES: true)

    package let number: Int
    package let isES: Bool

    package init(_ number: Int, isES: Bool) {
        self.number = number
        self.isES = isES
    }

    package var description: String { "GLSL \(isES ? "ES " : "")\(number / 100).\(number / 10 % 10)0" }
    package var directive: String { "#version \(number)" + (isES && number >= 300 ? " es" : "") }
}

/// What a shader's directives say of its language.
package struct Directives: Sendable {
    /// Something that C's preprocessor takes, and that of GLSL ES does not.
    package enum Irregularity: Sendable {
        case undefinedName(Token)
        case redefinition(Token)
        case reservedMacro(Token)
        case pasting(Token)
    }

    package internal(set) var version: GLSLVersion?
    package internal(set) var versionLine: Span?
    package internal(set) var isCompatibilityProfile = false
    package internal(set) var extensions: [String] = []
    package internal(set) var irregularities: [Irregularity] = []

    package init() {}
}
