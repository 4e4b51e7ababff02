import CGL
import SceneModel

extension Sampling {
    /// A new sampler object.
    func makeSampler() -> GLuint {
        var name: GLuint = 0
        glCreateSamplers(1, &name)
        func set(_ parameter: Int32, _ value: Int32) { glSamplerParameteri(name, GLenum(parameter), value) }
        set(GL_TEXTURE_MAG_FILTER, magnifiesNearest || isExact ? GL_NEAREST : GL_LINEAR)
        set(GL_TEXTURE_MIN_FILTER, minifier)
        for (axis, wrap) in zip([GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R], wraps) {
            set(axis, wrap.mode)
        }
        glSamplerParameterfv(name, GLenum(GL_TEXTURE_BORDER_COLOR), extras.border.indices.map { extras.border[$0] })
        glSamplerParameterf(name, GLenum(GL_TEXTURE_LOD_BIAS), extras.detailBias)
        glSamplerParameterf(name, GLenum(GL_TEXTURE_MIN_LOD), extras.detailRange.lowerBound)
        glSamplerParameterf(name, GLenum(GL_TEXTURE_MAX_LOD), extras.detailRange.upperBound)
        if let comparison = extras.comparison {
            set(GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE)
            set(GL_TEXTURE_COMPARE_FUNC, GLint(comparison.function))
        }
        return name
    }

    private var minifier: Int32 {
        let takesOneTexel: Bool = isNearest || isExact
        guard filter == .mipmap else { return takesOneTexel ? GL_NEAREST : GL_LINEAR }
        if extras.takesNearestLevel || isExact {
            return takesOneTexel ? GL_NEAREST_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_NEAREST
        }
        return takesOneTexel ? GL_NEAREST_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_LINEAR
    }
}

extension Sampling.Wrap {
    fileprivate var mode: Int32 {
        switch self {
        case .clamp: GL_CLAMP_TO_EDGE
        case .repeat: GL_REPEAT
        case .mirror: GL_MIRRORED_REPEAT
        case .border: GL_CLAMP_TO_BORDER
        }
    }
}

extension Sampling.Channel {
    var name: GLint {
        switch self {
        case .red: GL_RED
        case .green: GL_GREEN
        case .blue: GL_BLUE
        case .alpha: GL_ALPHA
        case .zero: GL_ZERO
        case .one: GL_ONE
        }
    }
}
