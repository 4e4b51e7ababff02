import SceneModel
import ShaderVM

/// A command with everything as it stood beforehand, so that it can be run again in another way.
package protocol Job {
    var command: Command { get }
    var shaders: Program { get set }
    var bindings: Bindings { get set }

    /// What a trial of other rounding leaves in each buffer and image that it writes.
    func words(inTrial trial: Int) throws -> [ResourceID: [UInt32]]
}

extension Job {
    /// The same command with other shaders, which take the same bindings.
    package func replacing(_ shaders: Program) -> Self {
        var job = self
        job.shaders = shaders
        return job
    }

    package func setting(_ uniform: String, to value: [Double]) -> Self {
        var job = self
        job.bindings.uniforms[uniform] = value
        return job
    }

    /// To run it again in a trial of other rounding. Its work is not counted twice.
    func bindings(inTrial trial: Int, log: HazardLog?) -> Bindings {
        var bindings = self.bindings
        bindings.rounding = bindings.rounding.inTrial(trial)
        if bindings.rounding.perturbs { bindings.model = nil }
        bindings.log = log
        bindings.costs = nil
        return bindings
    }

    /// Of its last shader.
    package var file: String { shaders.shaders[shaders.shaders.count - 1].source.file }
}
