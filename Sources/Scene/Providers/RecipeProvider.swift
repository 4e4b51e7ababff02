import Diagnostics
import JSON
import Pixels
import SceneModel

/// Genomes from a recipe. Each value becomes a parameter, such as `genome0.radius`, so that it can be edited live.
struct RecipeSource: ProviderSource {
    let identity: String
    let columns: [BufferResource.Column] = (Recipe.genes.map(\.name) + ["red", "green", "blue", "end"]).map {
        ($0, .float)
    }
    let stride = 48
    let valueNames = ["total", "largest_radius"]
    fileprivate let genomes: Int
    fileprivate let countParameter: String

    init(_ json: JSON, context: inout ProviderContext) throws {
        try json.allow(keys: ["provider", "input", "count"])
        countParameter = try context.parameter(json.required("count"), type: "int")
        let (text, file) = try context.text(json.required("input"))
        let recipe = try Recipe(text, file: file)
        (genomes, identity) = (recipe.genomes.count, "\(recipe.genomes.count) \(countParameter)")
        context.warnings += recipe.warnings
        for (index, genome) in recipe.genomes.enumerated() {
            var count = Parameter("genome\(index).count", type: ValueType(.int), default: [Double(genome.count)])
            (count.range, count.summary) = (0...Double(Limits.particles), "Its share of the population")
            (count.restarts, count.isLogarithmic) = (true, true)
            context.parameters +=
                [count]
                + zip(Recipe.genes, genome.genes).map { gene, value in
                    var parameter = Parameter("genome\(index).\(gene.name)", type: .float, default: [value])
                    (parameter.range, parameter.summary) = (0...gene.most, gene.summary)
                    return parameter
                }
            if let colour = genome.colour {
                context.parameters.append(Parameter("genome\(index).colour", type: .vector(3), default: colour))
            }
        }
    }

    func makeProvider() -> any Provider { RecipeProvider(self) }
}

private final class RecipeProvider: Provider {
    private let source: RecipeSource
    private var last: [String: [Double]]?

    init(_ source: RecipeSource) { self.source = source }

    func contents(parameters: [String: [Double]], size: PixelSize) throws -> ProvidedContents? {
        guard parameters != last else { return nil }
        let counts = (0..<source.genomes).map { parameters["genome\($0).count"]![0] }
        let (own, asked) = (counts.reduce(0, +), parameters[source.countParameter]![0])
        let total = asked > 0 ? asked : own
        guard total <= Double(Limits.particles) else {
            throw Diagnostic(.tooLarge, "\(total.compact) particles are more than the limit of \(Limits.particles)")
        }
        guard own > 0 else { throw Diagnostic(.badValue, "every genome has a count of 0") }
        var (rows, soFar, radius) = ([Double](), 0.0, 0.0)
        for (index, count) in counts.enumerated() {
            let genes = Recipe.genes.map { parameters["genome\(index).\($0.name)"]![0] }
            soFar += count
            radius = max(radius, Double(Float(genes[0])))
            rows += genes + (parameters["genome\(index).colour"] ?? [0.8 * genes[3], 0.8 * genes[4], 0.008 * genes[5]])
            rows.append((soFar * total / own).rounded())
        }
        last = parameters
        return ProvidedContents(rows.map(Float.init), values: ["total": total, "largest_radius": radius])
    }
}
