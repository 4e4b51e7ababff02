import CGL
import SceneModel

struct GLMesh {
    private let primitive: Mesh.Primitive
    let vertexCount: Int
    private let indexCount: Int
    private var array: GLuint = 0
    private var buffers: [GLuint] = [0, 0]

    init(_ mesh: Mesh) {
        primitive = mesh.primitive
        let vertices = mesh.vertices
        let indices = mesh.indices
        // Each attribute lies apart, so a shader fetches only those that it reads.
        let planeCount: Int = Mesh.attributes.count + mesh.moreTexcoords.count
        let attributes = [SIMD4<Float>](unsafeUninitializedCapacity: vertices.count * planeCount) { planes, count in
            for attribute in Mesh.attributes.indices {
                for vertex in vertices {
                    planes.initializeElement(at: count, to: vertex[attribute])
                    count += 1
                }
            }
            for texcoord in mesh.moreTexcoords.joined() {
                planes.initializeElement(at: count, to: SIMD4(lowHalf: texcoord, highHalf: [0, 1]))
                count += 1
            }
        }
        vertexCount = vertices.count
        indexCount = indices.count
        glCreateBuffers(2, &buffers)
        glNamedBufferStorage(buffers[0], 16 * attributes.count, attributes, 0)
        glNamedBufferStorage(buffers[1], indices.count * 4, indices, 0)
        glCreateVertexArrays(1, &array)

        glVertexArrayElementBuffer(array, buffers[1])
        for location in 0..<GLuint(planeCount) {
            glEnableVertexArrayAttrib(array, location)
            glVertexArrayAttribFormat(array, location, 4, GLenum(GL_FLOAT), 0, 0)
            glVertexArrayAttribBinding(array, location, location)
            glVertexArrayVertexBuffer(array, location, buffers[0], 16 * vertices.count * Int(location), 16)
        }
    }

    func draw(instances: Int) {
        let mode = primitive == .points ? GL_POINTS : primitive == .lines ? GL_LINES : GL_TRIANGLES
        glBindVertexArray(array)
        glDrawElementsInstanced(GLenum(mode), GLsizei(indexCount), GLenum(GL_UNSIGNED_INT), nil, GLsizei(instances))
    }

    func drawPoints() {
        glBindVertexArray(array)
        glDrawArrays(GLenum(GL_POINTS), 0, GLsizei(vertexCount))
    }

    func delete() {
        glDeleteVertexArrays(1, [array])
        glDeleteBuffers(2, buffers)
    }
}

/// The meshes that have been uploaded.
struct GLMeshes {
    private struct Part {
        weak var source: IndexedMesh?
        let uploaded: GLMesh
    }

    /// A slider can ask for any number of grids.
    private static let mostGenerated = 8

    /// Most recently used last.
    private var generated: [(source: Mesh, uploaded: GLMesh)] = []
    /// A model's are kept for as long as anything holds the model.
    private var parts: [Part] = []

    mutating func uploaded(_ mesh: Mesh) -> GLMesh {
        guard case .indexed(let source) = mesh else {
            let known = generated.firstIndex { $0.source == mesh }
            generated.append(known.map { generated.remove(at: $0) } ?? (mesh, GLMesh(mesh)))
            if generated.count > Self.mostGenerated { generated.removeFirst().uploaded.delete() }
            return generated[generated.count - 1].uploaded
        }
        if let known = parts.first(where: { $0.source === source }) { return known.uploaded }
        deleteUnused()
        parts.append(Part(source: source, uploaded: GLMesh(mesh)))
        return parts[parts.count - 1].uploaded
    }

    mutating func deleteUnused() {
        parts.removeAll { part in
            guard part.source == nil else { return false }
            part.uploaded.delete()
            return true
        }
    }
}
