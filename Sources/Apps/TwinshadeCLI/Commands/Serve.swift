import Glibc
import Servers

private let stdio = Option("stdio", help: "changes nothing; some editors add it")

extension Subcommand {
    static let lsp = Subcommand(
        name: "lsp", operands: "", summary: "Serve an editor: errors, findings, fixes, values and costs as you type",
        details: "It speaks the Language Server Protocol on standard input and output, and needs no GL driver.",
        options: [.targets, stdio], examples: ["--target desktop,webgl2"]
    ) { arguments in
        let server = LanguageServer(
            input: STDIN_FILENO, output: STDOUT_FILENO, targets: try arguments.targets(), version: Twinshade.version)
        // The protocol asks for status 1 if the editor leaves without a word.
        return server.run() ? .success : .difference
    }

    static let dap = Subcommand(
        name: "dap", operands: "",
        summary: "Debug one pixel, vertex or invocation from an editor, forwards and backwards",
        details:
            "It speaks the Debug Adapter Protocol on standard input and output. `launch` takes program, pixel, size and time.",
        options: [stdio], examples: ["--stdio"]
    ) { _ in
        DebugAdapter(input: STDIN_FILENO, output: STDOUT_FILENO).run()
        return .success
    }
}
