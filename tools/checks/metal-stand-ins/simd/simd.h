// SPIRV-Cross includes this header, and uses nothing from it.
