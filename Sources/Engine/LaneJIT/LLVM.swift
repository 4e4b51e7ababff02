import Glibc
import Synchronization

/// The system's libLLVM, which Mesa brings. It is opened when first wanted, through calls that are the same in every
/// release since 15, the first that reads `ptr`.
package final class LLVM: @unchecked Sendable {
    package struct Failure: Error, CustomStringConvertible {
        package let description: String
    }

    typealias Reference = OpaquePointer
    private typealias Text = UnsafePointer<CChar>
    private typealias Out<T> = UnsafeMutablePointer<T?>

    private static let releases = 15...22
    private static let triple = "x86_64-unknown-linux-gnu"
    private static let passes =
        "function(mem2reg,instsimplify,sccp,instsimplify,adce)"

    /// Whether `shared` has been asked for, which takes a while the first time.
    package static var isLoaded: Bool { hasLoaded.load(ordering: .relaxed) }
    private static let hasLoaded = Atomic(false)

    package static let shared: LLVM? = {
        hasLoaded.store(true, ordering: .relaxed)
        let names = releases.reversed().flatMap { [($0, "libLLVM-\($0).so.1"), ($0, "libLLVM.so.\($0).1")] }
        // One that a driver has loaded costs no more memory.
        for mode in [RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY] {
            for (release, name) in names {
                // Release 17's JIT looks for one of its own functions among the whole process's.
                let scope = release == 17 ? RTLD_GLOBAL : RTLD_LOCAL
                if let handle = dlopen(name, mode | scope), let llvm = try? LLVM(handle, release: release) {
                    return llvm
                }
            }
        }
        return nil
    }()

    package let release: Int
    private let handle: UnsafeMutableRawPointer

    private init(_ handle: UnsafeMutableRawPointer, release: Int) throws {
        self.handle = handle
        self.release = release
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
            try function("InitializeX86" + part, as: (@convention(c) () -> Void).self)()
        }
    }

    private func function<Signature>(_ name: String, as _: Signature.Type) throws -> Signature {
        guard let symbol = dlsym(handle, "LLVM" + name) else { throw Failure(description: "there is no LLVM\(name)") }
        return unsafeBitCast(symbol, to: Signature.self)
    }

    fileprivate func dispose(_ name: String, _ object: Reference?) {
        try? function(name, as: (@convention(c) (Reference?) -> Void).self)(object)
    }

    private func check(_ error: Reference?) throws {
        guard let error else { return }
        let message = try function("GetErrorMessage", as: (@convention(c) (Reference) -> Text).self)(error)
        defer { dispose("DisposeErrorMessage", Reference(message)) }
        throw Failure(description: String(cString: message))
    }

    /// For the calls that give a status and a message.
    private func check(_ call: (Out<Text>) throws -> Int32) throws {
        var message: Text?
        defer { dispose("DisposeMessage", Reference(message)) }
        guard try call(&message) != 0 else { return }
        throw Failure(description: message.map { String(cString: $0) } ?? "LLVM gave no reason")
    }

    /// Compiles a module of LLVM IR for a level of x86-64, and finds one of its functions.
    func compile(_ text: String, for processor: String, entry: String) throws -> MachineCode {
        let context = try function("ContextCreate", as: (@convention(c) () -> Reference).self)()
        defer { dispose("ContextDispose", context) }
        let machine = try targetMachine(processor)
        defer { dispose("DisposeTargetMachine", machine) }
        let module = try parse(text, in: context)
        try simplify(module, for: machine)
        return try load(object(of: module, for: machine), entry: entry)
    }

    private func targetMachine(_ processor: String) throws -> Reference {
        typealias Find = @convention(c) (Text, Out<Reference>, Out<Text>) -> Int32
        typealias Create = @convention(c) (Reference?, Text, Text, Text, Int32, Int32, Int32) -> Reference
        let (lessOptimisation, positionIndependent, smallModel): (Int32, Int32, Int32) = (1, 2, 3)
        var target: Reference?
        try check { try function("GetTargetFromTriple", as: Find.self)(Self.triple, &target, $0) }
        return try function("CreateTargetMachine", as: Create.self)(
            target, Self.triple, processor, "", lessOptimisation, positionIndependent, smallModel)
    }

    /// The context owns the module.
    private func parse(_ text: String, in context: Reference) throws -> Reference? {
        typealias Copy = @convention(c) (Text, Int, Text) -> Reference
        typealias Parse = @convention(c) (Reference, Reference, Out<Reference>, Out<Text>) -> Int32
        let whole = "target triple = \"\(Self.triple)\"\n" + text
        let buffer = try function("CreateMemoryBufferWithMemoryRangeCopy", as: Copy.self)(
            whole, whole.utf8.count, "shader")
        var module: Reference?
        try check { try function("ParseIRInContext", as: Parse.self)(context, buffer, &module, $0) }
        #if DEBUG
            typealias Verify = @convention(c) (Reference?, Int32, Out<Text>) -> Int32
            let returnStatus: Int32 = 2
            try check { try function("VerifyModule", as: Verify.self)(module, returnStatus, $0) }
        #endif
        return module
    }

    private func simplify(_ module: Reference?, for machine: Reference) throws {
        typealias Run = @convention(c) (Reference?, Text, Reference, Reference) -> Reference?
        let options = try function("CreatePassBuilderOptions", as: (@convention(c) () -> Reference).self)()
        defer { dispose("DisposePassBuilderOptions", options) }
        try check(function("RunPasses", as: Run.self)(module, Self.passes, machine, options))
    }

    private func object(of module: Reference?, for machine: Reference) throws -> Reference? {
        typealias Emit = @convention(c) (Reference, Reference?, Int32, Out<Text>, Out<Reference>) -> Int32
        let objectFile: Int32 = 1
        var object: Reference?
        try check {
            try function("TargetMachineEmitToMemoryBuffer", as: Emit.self)(machine, module, objectFile, $0, &object)
        }
        return object
    }

    private func load(_ object: Reference?, entry: String) throws -> MachineCode {
        typealias Create = @convention(c) (Out<Reference>, Reference?) -> Reference?
        typealias MainLibrary = @convention(c) (Reference?) -> Reference
        typealias Add = @convention(c) (Reference?, Reference, Reference?) -> Reference?
        typealias LookUp = @convention(c) (Reference?, Out<UnsafeRawPointer>, Text) -> Reference?
        let code = MachineCode(self)
        try check(function("OrcCreateLLJIT", as: Create.self)(&code.linker, nil))
        let library = try function("OrcLLJITGetMainJITDylib", as: MainLibrary.self)(code.linker)
        try check(function("OrcLLJITAddObjectFile", as: Add.self)(code.linker, library, object))
        try check(function("OrcLLJITLookup", as: LookUp.self)(code.linker, &code.entry, entry))
        return code
    }
}

/// Stays in memory for as long as this object does.
final class MachineCode {
    fileprivate(set) var entry: UnsafeRawPointer?
    fileprivate var linker: LLVM.Reference?
    private let llvm: LLVM

    fileprivate init(_ llvm: LLVM) { self.llvm = llvm }
    deinit { llvm.dispose("OrcDisposeLLJIT", linker) }
}
