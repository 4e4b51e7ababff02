/// The common variables of GLSL 4.50 (chapter 7).
package enum BuiltInVariables {
    private static let types: [String: String] = [
        "gl_FragCoord": "vec4", "gl_FragColor": "vec4", "gl_FragDepth": "float", "gl_FrontFacing": "bool",
        "gl_PointCoord": "vec2", "gl_SamplePosition": "vec2", "gl_SampleID": "int", "gl_PrimitiveID": "int",
        "gl_HelperInvocation": "bool", "gl_Position": "vec4", "gl_PointSize": "float", "gl_VertexID": "int",
        "gl_InstanceID": "int", "gl_NumWorkGroups": "uvec3", "gl_WorkGroupSize": "uvec3", "gl_WorkGroupID": "uvec3",
        "gl_LocalInvocationID": "uvec3", "gl_GlobalInvocationID": "uvec3", "gl_LocalInvocationIndex": "uint",
        "gl_TessCoord": "vec3", "gl_InvocationID": "int", "gl_PatchVerticesIn": "int", "gl_PrimitiveIDIn": "int",
        "gl_Layer": "int",
    ]

    package static var names: [String] { Array(types.keys) }

    /// The language reserves every name that begins with `gl_` (section 3.7).
    package static func contains(_ name: String) -> Bool { name.hasPrefix("gl_") }
    /// Whether it is one of an implementation's limits, which are constants (section 7.3).
    package static func isLimit(_ name: String) -> Bool { name.hasPrefix("gl_Max") }

    package static func type(of name: String) -> GLSLType? {
        if ["gl_TessLevelOuter", "gl_TessLevelInner", "gl_ClipDistance"].contains(name) {
            return .array(of: .value(.float), length: nil)
        }
        return contains(name) ? types[name].flatMap(GLSLType.init(builtIn:)) ?? .unknown : nil
    }
}
