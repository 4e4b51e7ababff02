import CCodecs
import TestSupport
import Testing

func pictureFile(_ name: String) throws -> [UInt8] { try Files.read(fixture("pictures/" + name), limit: .max) }

/// A PNG with one more chunk, after its header or before its end.
func adding(_ name: String, _ body: [UInt8], toPNG file: [UInt8], atEnd: Bool = false) -> [UInt8] {
    func word(_ value: some BinaryInteger) -> [UInt8] { withUnsafeBytes(of: UInt32(value).bigEndian, Array.init) }
    let checked: [UInt8] = Array(name.utf8) + body
    var file = file
    file.insert(
        contentsOf: word(body.count) + checked + word(libdeflate_crc32(0, checked, checked.count)),
        at: atEnd ? file.count - 12 : 33)
    return file
}

@Suite struct PictureFileTests {
    private func decode(_ bytes: some Sequence<UInt8>) throws -> Picture {
        try Picture(decoding: Array(bytes), from: "")
    }

    /// The inks are (0, 1, 0.4, 0) above (1, 0.2, 0, 0.4).
    @Test(arguments: ["cmyk-adobe.jpg", "cmyk-plain.jpg", "cmyk-profile.jpg"])
    func inksBecomeLight(name: String) throws {
        let picture = try decode(pictureFile(name))
        #expect(picture.rgba(8, 2) == [255, 0, 153, 255] && picture.rgba(8, 13) == [0, 122, 153, 255])
    }

    @Test func ycckBecomesLight() throws {
        let inverted = Array(repeatElement([0, 204, 255, 153] as [UInt8], count: 64).joined())
        let compressor = tjInitCompress()
        defer { tjDestroy(compressor) }
        var file: UnsafeMutablePointer<UInt8>?
        defer { tjFree(file) }
        var count: UInt = 0
        try #require(tjCompress2(compressor, inverted, 8, 0, 8, TJPF_CMYK.rawValue, &file, &count, 0, 100, 0) == 0)
        // Y′CbCr rounds by 1.
        let picture = try decode(UnsafeBufferPointer(start: file, count: Int(count)))
        #expect(steps(picture.rgba(4, 4), from: [0, 122, 153, 255]) <= 1)
    }

    @Test(arguments: ["noise.jpg", "progressive.jpg"]) func paddingChangesNoPixel(name: String) throws {
        let file = try pictureFile(name)
        let expected = try decode(file)
        let scan = try #require(file.firstRange(of: [0xFF, 0xDA])).lowerBound
        for place in [20, scan, file.count - 2, file.count] {
            for filler: UInt8 in [0, 0x55, 0xFF] {
                var padded = file
                padded.insert(contentsOf: repeatElement(filler, count: 40), at: place)
                #expect(try decode(padded) == expected, "\(filler) at \(place)")
            }
        }
        var newer = file
        let majorVersion = 11
        newer[majorVersion] = 3
        #expect(try decode(newer) == expected)
    }

    @Test(arguments: ["noise.jpg", "progressive.jpg"]) func aCutJPEGIsRefusedWhereverItIsCut(name: String) throws {
        var file = try pictureFile(name)
        // A harmless warning must not hide a later one.
        file.insert(contentsOf: [1, 2, 3], at: 20)
        for length in 2..<file.count - 2 {
            #expect(failure { try decode(file.prefix(length)) }?.code.rawValue == "bad-image", "\(length)")
        }
        let cut = Array(file.dropLast(30))
        #expect(failure { try decode(cut + [0xFF, 0xD9]) }?.code.rawValue == "bad-image")
        #expect(failure { try decode(cut + repeatElement(0, count: 4096)) }?.code.rawValue == "bad-image")
    }

    @Test func aWholeScanNeedsNoEndMarker() throws {
        let file = try pictureFile("noise.jpg")
        #expect(try decode(file.dropLast(2)) == decode(file))
    }

    @Test(arguments: ["dwaa", "dwab", "pxr24", "b44", "b44a", "piz", "tiled", "offset", "layers", "chroma"])
    func everyKindOfEXRIsRead(name: String) throws {
        let file = try pictureFile(name + ".exr")
        let picture = try decode(file)
        // DWA and chroma go through Y′CbCr in half floats, which costs up to 1% of the brightest channel.
        let tolerance: Float = name.hasPrefix("dwa") || name == "chroma" ? 0.02 : 0
        let expected: [(y: Int, colour: Colour)] = [
            (0, [2, 0.5, 0.25, 1]), (picture.size.height - 1, [0.125, 0.25, 1, 0.5]),
        ]
        for (y, colour) in expected {
            let error: Colour = picture[x: 31, fromTop: y] - colour
            #expect(max(error.max(), -error.min()) <= tolerance, "\(error)")
        }
        for length in stride(from: 4, to: file.count, by: 7) {
            #expect(failure { try decode(file.prefix(length)) }?.code.rawValue == "bad-image", "\(length)")
        }
    }

    @Test(arguments: ["luminance.exr", "depth.exr"]) func oneChannelIsOpaqueGrey(name: String) throws {
        let picture = try decode(pictureFile(name))
        #expect(picture[x: 0, fromTop: 0] == [2, 2, 2, 1] && picture[x: 0, fromTop: 31] == [0.125, 0.125, 0.125, 1])
    }

    @Test(arguments: [
        ("dataWindow\0box2i\0", 15, "bad-size"), ("tiles\0tiledesc\0", 7, "bad-size"),
        ("type\0string\0", 3, "bad-image"),
    ])
    func anEXRsClaimsAreCheckedFirst(attribute: String, offset: Int, code: String) throws {
        var file = try pictureFile("tiled.exr")
        file[try #require(file.firstRange(of: Array(attribute.utf8))).upperBound + offset] = 0x70
        #expect(failure { try decode(file) }?.code.rawValue == code)
    }

    /// The corners, from the top left in reading order, of a picture stored as red, green, blue and white.
    @Test(arguments: zip(1...9, ["RGBW", "GRWB", "WBGR", "BWRG", "RBGW", "BRWG", "WGBR", "GWRB", "RGBW"]))
    func pngAndWebPAreTurnedAsTheirEXIFSays(code: Int, corners: String) throws {
        let entry: [UInt8] = [1, 0x12, 0, 3, 0, 0, 0, 1, 0, UInt8(code), 0, 0]
        let exif: [UInt8] = Array("MM\0*".utf8) + [0, 0, 0, 8, 0, 1] + entry + [0, 0, 0, 0]
        var webp = try pictureFile("turned.webp")
        webp.replaceSubrange(
            try #require(webp.firstRange(of: entry.prefix(8))).lowerBound..<webp.count - 4, with: entry)
        let png = Picture.quadrants.png()
        let names: [[UInt8]: String] = [red: "R", green: "G", blue: "B", white: "W"]
        for file in [adding("eXIf", exif, toPNG: png), adding("eXIf", exif, toPNG: png, atEnd: true), webp] {
            let picture = try decode(file)
            #expect((0..<4).map { names[picture.rgba($0 % 2, $0 / 2)] ?? "?" }.joined() == corners)
        }
        #expect(try decode(adding("eXIf", Array(exif.prefix(14)), toPNG: png)) == .quadrants)
    }
}
