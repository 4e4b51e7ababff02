import GLSLSemantics
import GLSLSyntax

/// What a vertex shader that only passes a full-screen mesh through gives its fragment shader.
package struct PassThrough: Sendable {
    /// By varying: GLSL that is linear in `a_position`, `a_texcoord` and `a_normal`.
    package var values: [String: String]
    /// The uniforms that those need.
    package var declarations: String

    package init(values: [String: String] = [:], declarations: String = "") {
        self.values = values
        self.declarations = declarations
    }
}

/// Passes for a shader that is to run without some of the pipeline around it.
extension Rewrite {
    /// Makes the variables with a qualifier, such as `out`, plain globals.
    package mutating func makePrivate(_ qualifier: String) {
        for variable in model.globals(qualifiedBy: qualifier) {
            for word in variable.node.parent?.qualifiers ?? [] { edits.remove(word) }
        }
    }

    /// Works the varyings out from `uv`: GLSL for the pixel's position in its target, from 0 to 1.
    package mutating func computeVaryings(_ varyings: PassThrough, at uv: String) {
        let attributes = [
            "a_position": "2.0 * (\(uv)) - 1.0, 0, 1", "a_texcoord": "\(uv), 0, 1", "a_normal": "0, 0, 1, 0",
        ]
        var needed: Set<String> = []
        makePrivate("in")
        for variable in model.globals(qualifiedBy: "in") where variable.isReferenced {
            guard let words = varyings.values[variable.name].map(host)?.map(\.text) else { continue }
            needed.formUnion(words.filter { attributes[$0] != nil })
            let value = words.map { attributes[$0] == nil ? $0 : Naming.hostPrefix + $0 }
            edits.insert("= " + value.joined(separator: " "), after: variable.node)
        }
        declare(varyings.declarations)
        for name in needed.sorted() { declare("vec4 \(Naming.hostPrefix)\(name) = vec4(\(attributes[name]!));") }
    }

    /// Puts an expression wherever a built-in variable is used.
    package mutating func replace(variable name: String, with expression: String) {
        for use in tree.nodes(.name) where use.text == name { edits.replace(use, with: expression) }
    }

    /// A mesh feeds a vertex shader's inputs by name. A location in the shader would override the one bound to that name.
    package mutating func removeAttributeLayouts() {
        for attribute in model.globals(qualifiedBy: "in") {
            for qualifier in attribute.node.parent?.qualifiers ?? [] where qualifier.text == "layout" {
                edits.remove(qualifier)
            }
        }
    }

    /// Makes these uniform blocks storage blocks with the same layout, so that their bytes can come from any buffer.
    package mutating func readFromBuffers(blocks: [String]) {
        for block in tree.nodes(.interfaceBlock) where blocks.contains(where: { Naming.variable(in: $0) == block.text })
        {
            for word in block.parent?.qualifiers ?? [] where word.text == "uniform" {
                edits.replace(word, with: "layout(std140) readonly buffer")
            }
        }
    }

    /// As glBindFragDataLocationIndexed does: gives outputs a location and perhaps an index, unless they have a layout.
    package mutating func place(outputs: [String: [Int]]) {
        for output in model.globals(qualifiedBy: "out") {
            guard let place = outputs[Naming.authorsName(output.name)], let location = place.first,
                let declaration = output.node.parent, !declaration.isQualified(by: "layout")
            else { continue }
            edits.insert(
                "layout(location = \(location)\(place.dropFirst().first == 1 ? ", index = 1" : ""))",
                before: declaration)
        }
    }

    package var discards: [SyntaxNode] { tree.nodes(.jump).filter { $0.jump == .discard } }
}
