import Diagnostics
import JSON
import Platform
import SceneLoading
import Shims

extension Subcommand {
    static let generate = Subcommand(
        name: "generate", operands: "WHAT",
        summary: "Print completions for bash, zsh or fish, the man page, or a JSON Schema",
        details: "For packagers, `generate library` prints the library that `attach` preloads.",
        options: [],
        examples: [
            "bash > twinshade.bash && source twinshade.bash", "man | man -l -", "schema > twinshade.schema.json",
        ]
    ) { arguments in
        if arguments.operands[0] == "library" {
            try Files.write(Shims.library, to: "-")
            return .success
        }
        let makers: [String: () -> String] = [
            "bash": bashCompletions, "zsh": zshCompletions, "fish": fishCompletions, "man": manPage,
            "schema": { FileSchema.all.text() },
        ]
        guard let make = makers[arguments.operands[0]] else {
            throw Diagnostic.unknown(.unknownChoice, arguments.operands[0], among: makers.keys)
        }
        Console.print(make())
        return .success
    }

    /// What its operand may be, besides a file.
    fileprivate var operandWords: String {
        (operands.contains("SCENE")
            ? SceneNames.builtInNames : operands == "WHAT" ? ["bash", "zsh", "fish", "man", "schema"] : [])
            .joined(separator: " ")
    }
}

private func bashCompletions() -> String {
    let cases = Twinshade.commands.map {
        "        \($0.name)) options='\($0.options.map(\.name).joined(separator: " "))' words='\($0.operandWords)' ;;"
    }
    return """
        _twinshade() {
            local word=${COMP_WORDS[COMP_CWORD]} options='' words=''
            case ${COMP_WORDS[1]} in
        \(cases.joined(separator: "\n"))
            esac
            if [ "$COMP_CWORD" -eq 1 ]; then
                mapfile -t COMPREPLY < <(compgen -W '\(Twinshade.commands.map(\.name).joined(separator: " "))' -- "$word")
            elif [[ $word == -* ]]; then
                mapfile -t COMPREPLY < <(compgen -W "$options --help" -- "$word")
            elif [ "$COMP_CWORD" -eq 2 ]; then
                mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word"; compgen -f -- "$word")
            fi
        }
        complete -o default -o filenames -F _twinshade twinshade
        """
}

private func zshCompletions() -> String {
    let cases = Twinshade.commands.map { command in
        let options = command.options.map { option in
            "*\(option.name)[\(option.help.filter { !"[]".contains($0) })]\(option.value == nil ? "" : ":value:_files")"
                .shellQuoted
        }
        return
            "    \(command.name)) _arguments \(options.joined(separator: " ")) '*:operand:{_files; compadd \(command.operandWords)}' ;;"
    }
    return """
        #compdef twinshade
        if (( CURRENT == 2 )); then
            local commands=(\(Twinshade.commands.map { "\($0.name):\($0.summary)".shellQuoted }.joined(separator: " ")))
            _describe command commands
            return
        fi
        shift words
        (( CURRENT-- ))
        case $words[1] in
        \(cases.joined(separator: "\n"))
        esac
        """
}

private func fishCompletions() -> String {
    Twinshade.commands.flatMap { command in
        let within = "complete -c twinshade -n '__fish_seen_subcommand_from \(command.name)'"
        return [
            "complete -c twinshade -n __fish_use_subcommand -f -a \(command.name) -d \(command.summary.shellQuoted)",
            "\(within) -a '\(command.operandWords)'",
        ]
            + command.options.map {
                "\(within) -l \($0.name.dropFirst(2))\($0.value == nil ? "" : " -r") -d \($0.help.shellQuoted)"
            }
    }.joined(separator: "\n")
}

private func manPage() -> String {
    func roff(_ text: String) -> String {
        "\\&"
            + text.replacing("\\", with: "\\e").replacing("-", with: "\\-").replacing("'", with: "\\(aq").replacing(
                "\n", with: "\n\\&"
            )
            .replacing("×", with: "\\(mu").replacing("…", with: "...")
    }
    var lines = [
        ".TH TWINSHADE 1 \"\" \"twinshade \(Twinshade.version)\"", ".SH NAME",
        "twinshade \\- an OpenGL shader workbench", ".SH SYNOPSIS",
        ".B twinshade", ".I COMMAND", "[OPTIONS]", ".SH DESCRIPTION", roff(Twinshade.purpose), ".PP",
        roff(Twinshade.conventions), ".SH COMMANDS",
    ]
    for command in Twinshade.commands {
        lines += [
            ".SS \"\(roff("\(command.name) \(command.operands)"))\"", roff(command.summary + ". " + command.details),
        ]
        for option in command.options { lines += [".TP", ".B \(roff(option.form))", roff(option.help)] }
        lines += [".PP", ".nf"] + command.examples.map { roff("twinshade \(command.name) \($0)") } + [".fi"]
    }
    return (lines + [".SH SEE ALSO", "The manual, in /usr/share/doc/twinshade."]).joined(separator: "\n")
}
