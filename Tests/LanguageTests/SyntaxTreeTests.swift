import TestSupport
import Testing

func parse(_ file: SourceFile, in files: SourceFiles = SourceFiles()) -> SyntaxTree {
    var preprocessor = Preprocessor(files: files)
    preprocessor.run(file)
    return preprocessor.tree
}

func parse(_ text: String) -> SyntaxTree { parse(SourceFile(text, name: "a")) }

@Suite struct SyntaxTreeTests {
    @Test func theTreeHasNamesAndTypes() throws {
        let text = try Files.text(fixture("grammar.frag"))
        #expect(try matchesSnapshot(SemanticModel(parse(text)).dump(), named: "tree-grammar"))
        #expect(failure { try Scene(fixture("grammar.frag")) }?.code == .unknownBuffer, "glslang takes it too")
    }

    @Test func theParserGoesOnAfterEachMistake() throws {
        let text = """
            float f(float x {
                float a = 1.0
                vec2 b = (a +;
                if (a > 1.0 { a = b.; }
            void g() { else ) return 2; }
            }
            uniform float last;
            """
        #expect(try matchesSnapshot(SemanticModel(parse(text)).dump(), named: "tree-broken"))
    }

    @Test(arguments: ["\n", "\r\n", "\r"]) func aFilePrintsBackAsItWasSaved(ending: String) throws {
        let text = try Files.text(fixture("grammar.frag")).replacing("\n", with: ending).replacing(
            "; ", with: ";\u{A0}")
        let little = text.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }
        let big = text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 255)] }
        let latin1 = text.unicodeScalars.map { UInt8($0.value) }
        for bytes in [Array(text.utf8), [0xEF, 0xBB, 0xBF] + text.utf8 + [0x1A], little, [0xFE, 0xFF] + big, latin1] {
            let file = try SourceFile(saved: bytes, name: "a")
            let tree = parse(file)
            #expect(tree.savedBytes(of: file) == bytes && tree.errors.isEmpty)
            #expect(tree.definitions(of: "main").first?.place.line == 24)
        }
    }

    /// A word in each of Shift JIS, Big5 and GBK whose last byte is that of a backslash.
    @Test(
        arguments: [[0x90, 0x46, 0x95, 0x5C], [0xA6, 0xA8, 0xA5, 0x5C], [0xD5, 0x5C]] as [[UInt8]], ["\n", "\r\n"])
    func theSecondByteOfACharacterContinuesNoComment(word: [UInt8], ending: String) throws {
        let code: String = "\nfloat a;\n#define B \\\n 2.\n// c \\\nfloat d;\n".replacing("\n", with: ending)
        let bytes: [UInt8] = Array("// ".utf8) + word + Array(code.utf8)
        let file = try SourceFile(saved: bytes, name: "a")
        #expect(parse(file).tokens.map(\.text).filter { !$0.isEmpty } == ["float", "a", ";"])
        #expect(parse(file).savedBytes(of: file) == bytes)
    }

    @Test func aLostTokenWouldShow() {
        let file = SourceFile("float a; // b", name: "a")
        #expect(SyntaxTree(Array(file.tokens.dropLast())).savedBytes(of: file) == Array("float a // b".utf8))
    }

    @Test func placesGoThroughIncludesAndMacros() throws {
        let library = "#define ROOT(x) sqrt(x)\n#define HALF(x) (0.5 * ROOT(x))\nfloat k;"
        let files = SourceFiles { $0 == "lib" ? Array(library.utf8) : nil }
        let model = SemanticModel(
            parse(SourceFile("#include \"lib\"\n/* é😀 */ float a = HALF(k - 1.);", name: "a"), in: files))
        let root = try #require(model.tree.nodes(.call).first).place
        #expect(root.line == 2 && root.extent == .init(column: 20, endLine: 2, endColumn: 32))
        #expect(
            root.macros.map { "\($0.name) \($0.place) \($0.place.extent!.column)" } == [
                "HALF lib:2 24", "ROOT lib:1 17",
            ])
        let argument = try #require(model.tree.nodes(.binary).first)
        #expect(argument.place.macros.isEmpty && argument.place.extent == .init(column: 25, endLine: 2, endColumn: 31))
        #expect(argument.left.flatMap(model.symbol)?.node.place.description == "lib:3")
    }

    @Test func deepNestingIsRefusedAndLongChainsAreNot() {
        for opener in ["(", "{", "if (b) ", "a = ", "f(", "a[", "struct S {"] {
            let tree = parse("void main() { " + String(repeating: opener, count: 50_000))
            #expect(SemanticModel(tree).tree.errors.last?.diagnostic.code == .tooDeep, "\(opener)")
        }
        let chain = SemanticModel(parse("float a = " + String(repeating: "- 1. + ", count: 50_000) + "2;"))
        #expect(chain.tree.errors.isEmpty && chain.symbols[0].node.initializer.map(chain.type) == .value(.float))
    }
}
