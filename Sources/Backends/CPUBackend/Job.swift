import SceneModel

/// A command with everything as it stood beforehand, so that it can be run again in another way.
package protocol Job {
    var command: Command { get }
    var shaders: Program { get }

    /// What a trial of other rounding leaves in each buffer and image that it writes.
    func words(inTrial trial: Int) throws -> [ResourceID: [UInt32]]
}

extension Job {
    /// Of its last shader.
    package var file: String { shaders.shaders[shaders.shaders.count - 1].source.file }
}
