import Compare

extension Subcommand {
    static let lint = Subcommand(
        name: "lint", operands: "SCENE", summary: "Predict, on the CPU alone, what may look different on another GPU",
        details: "It needs no GL driver. The exit status is 1 on any verdict but ok.",
        options: Option.judging + Option.moment + Option.scene + [.dump] + Option.headless,
        examples: ["waves.frag", "waves.frag --size 320x180 --time 2 --report report"]
    ) { arguments in
        let (timeline, criteria) = (try arguments.timeline(), try arguments.criteria())
        let scene = try arguments.scene()
        try arguments.refuseClashes(among: arguments.judgingOutputs, reading: scene.inputPaths)
        let comparison = try scene.lint(timeline, criteria: criteria)
        try arguments.dump(scene, at: timeline, on: .pick(for: scene, preferring: .cpu))
        try arguments.present(comparison, of: scene)
        return comparison.verdict == .ok ? .success : .difference
    }
}
