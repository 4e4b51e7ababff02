/// What a node is. Each case names its key token, then its children.
package enum SyntaxKind: UInt8, Sendable {
    /// The root: declarations and functions.
    case unit

    /// Its name; qualifiers, a type, parameters, and a block unless it is a prototype.
    case function
    /// Its name, or its type's if it has none; qualifiers, a type, array sizes.
    case parameter
    /// Its last token; qualifiers, then a type and declarators. `invariant x;` has names in place of those.
    case declaration
    /// Its name; array sizes, then any initialiser.
    case declarator
    /// Such as `uniform`, or `layout` with its brackets.
    case qualifier
    /// Its name; array sizes.
    case typeName
    /// Its name, or `struct`; the members' declarations, then array sizes.
    case structure
    /// The name of `uniform Name { … }`; the members' declarations.
    case interfaceBlock
    /// `[`; an expression, unless the size is left out.
    case arraySize
    /// `precision highp float;`
    case precision

    /// `{`; statements.
    case block
    /// `if`; the condition, then one or two statements.
    case ifStatement
    /// `for`; the start, the condition, the step and the body. A part that is left out is `empty`.
    case forLoop
    /// `while`; the condition and the body.
    case whileLoop
    /// `do`; the body and the condition.
    case doLoop
    /// `switch`; the selector and a block.
    case switchStatement
    /// `case` with an expression, or `default`.
    case caseLabel
    /// `break`, `continue`, `discard`, or `return` with any value.
    case jump
    /// Its last token; an expression.
    case expressionStatement
    /// A lone semicolon, or nothing.
    case empty

    case name, literal
    /// `(`; an expression.
    case parenthesized
    /// The name of a function or a type; any array sizes, then the arguments.
    case call
    /// The name after the dot; the operand. `length` is the one method, and has brackets.
    case member, method
    /// `[`; the array and the index.
    case index
    /// The operator; one operand or two. The comma is a binary operator.
    case prefix, postfix, binary, assignment
    /// `?`; three operands.
    case conditional
    /// `{`; initialisers.
    case initializerList
    /// An expression that should have been here. It has no tokens.
    case missing

    /// Tokens that fit nowhere.
    case skipped

    package var isExpression: Bool {
        switch self {
        case .name, .literal, .parenthesized, .call, .member, .method, .index, .prefix, .postfix, .binary, .assignment,
            .conditional, .initializerList, .missing:
            true
        default: false
        }
    }

    package var isLoop: Bool { self == .forLoop || self == .whileLoop || self == .doLoop }

    package var isStatement: Bool {
        switch self {
        case .declaration, .precision, .block, .ifStatement, .forLoop, .whileLoop, .doLoop, .switchStatement,
            .caseLabel, .jump, .expressionStatement, .empty:
            true
        default: false
        }
    }
}

extension Token {
    /// Those that are not the names of types.
    package static let keywords = Parser.qualifierWords.union(Parser.statementWords).union([
        "layout", "precision", "true", "false",
    ])
}
