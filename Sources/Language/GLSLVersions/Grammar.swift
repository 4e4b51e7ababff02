// Holds code to one version of GLSL, and to what WebGL adds to that. The code has compiled as GLSL 4.50 already, so only
// the differences from 4.50 are checked. This target knows no dialect and no compiler.
import Diagnostics
import GLSLRewrites
import GLSLSemantics
import GLSLSyntax

/// The language that code is held to.
package struct Grammar: Sendable {
    package let version: GLSLVersion
    package var isWebGL = false
    var extensions: Set<String> = []
    var isCompatibilityProfile = false

    package static let webGL2 = Grammar(version: .es300, isWebGL: true)

    private init(version: GLSLVersion, isWebGL: Bool) {
        self.version = version
        self.isWebGL = isWebGL
    }

    /// For a desktop target that of the file's own `#version`, and nil if it has none. WebGL 2 and phones take GLSL ES 1.00
    /// too, so they get the version that the code is nearest to.
    package init?(for code: WrittenCode) {
        let declared = code.directives.version
        switch code.target {
        case .desktop, .metal:
            guard let declared else { return nil }
            version = declared
        case .webgl1: version = .es100
        case .webgl2, .phone:
            let known = declared ?? code.hostVersion
            let isModern =
                known.map { $0.number >= 130 }
                ?? code.model.globals(qualifiedBy: "out").contains(where: \.node.keyToken.isAuthors)
            let isTaken = code.target == .phone && known?.isES == true
            let nearest: GLSLVersion = isTaken ? known ?? .es100 : isModern ? .es300 : .es100
            version = nearest == .es100 && code.needsES300 && code.hostVersion == nil ? .es300 : nearest
        }
        isWebGL = code.target.isWebGL
        extensions = Set(code.directives.extensions)
        isCompatibilityProfile = code.directives.isCompatibilityProfile
    }

    /// Whether a driver may refuse what GLSL 1.40 took away.
    var isCoreProfile: Bool { !version.isES && version.number >= 140 && !isCompatibilityProfile }

    func has(_ feature: Availability) -> Bool {
        if feature.isRemoved {
            return version.isES ? version.number < 300 : version.number < 420 || isCompatibilityProfile
        }
        return version.number >= (version.isES ? feature.es : feature.desktop) ?? .max
            || !extensions.isDisjoint(with: feature.extensions)
    }
}

/// Something that a grammar forbids.
package struct Violation: Sendable {
    /// A change that keeps the meaning and needs no judgement.
    package enum Remedy: Sendable {
        case convert(to: ValueType)
        /// The node is a declarator.
        case dropConst, initialiseInMain
        /// Other text for the node's key token.
        case respell(String)
        /// The node declares a name, which is to change wherever it is used.
        case rename
        /// The node is a call or an operator, for which this function can stand.
        case emulate(Helper)
        case useConstructor
        /// The node is a qualifier, or the initialiser of a uniform, and a host can do without it.
        case remove
        /// The node is a `?:` or a swizzle of a scalar, which can be said in another way.
        case select, spread
        case declareOutput, addPrecision, boundLoop
        case addExtension(String)
        case setVersion(GLSLVersion)
    }

    package let code: Diagnostic.Code
    package let message: String
    package let place: SourcePlace
    /// Nil for a directive.
    package let node: SyntaxNode?
    package let remedy: Remedy?
    /// Whether the target refuses the code, rather than some of its devices.
    package var isRefused: Bool
    package let written: WrittenCode

    package var diagnostic: Diagnostic { Diagnostic(code, message, at: place, severity: isRefused ? .error : .warning) }
}

extension WrittenCode {
    /// In the author's own text, in its order. What only the file's `#version` forbids is drawn anyway, and not refused.
    package var violations: [Violation] {
        var found = Grammar(for: self).map { violations(of: $0, includesHostText: false) } ?? []
        for index in found.indices where !target.isES { found[index].isRefused = false }
        if target == .metal { found += GrammarCheck.doubles(in: self) }
        return found
    }

    package func violations(of grammar: Grammar, includesHostText: Bool) -> [Violation] {
        var check = GrammarCheck(self, grammar: grammar, includesHostText: includesHostText)
        check.run()
        return check.violations.enumerated().sorted {
            ($0.element.node?.tokenRange.lowerBound ?? -1, $0.offset) < (
                $1.element.node?.tokenRange.lowerBound ?? -1, $1.offset
            )
        }.map(\.element)
    }
}
