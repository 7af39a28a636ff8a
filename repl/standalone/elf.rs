//! Adds sections to a 64-bit ELF file of this machine, and reads them back.
//! `strip` keeps a section that it does not know, where it drops bytes that are merely appended.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;

/// A number in a header, by its offset and size.
#[derive(Clone, Copy)]
struct Field(usize, usize);

// Of the file's header.
const TABLE_OFFSET: Field = Field(0x28, 8);
const SECTION_COUNT: Field = Field(0x3c, 2);
const NAMES_INDEX: Field = Field(0x3e, 2);

// Of a section's header.
const NAME: Field = Field(0, 4);
const TYPE: Field = Field(4, 4);
const OFFSET: Field = Field(0x18, 8);
const SIZE: Field = Field(0x20, 8);
const ALIGNMENT: Field = Field(0x30, 8);

/// The type of a section whose meaning is up to the program.
const PROGBITS: u64 = 1;

const HEADER_SIZE: usize = 64;

/// The header of the file or of a section, which are the same size.
#[derive(Clone, Copy)]
struct Header([u8; HEADER_SIZE]);

impl Header {
    fn get(&self, Field(offset, size): Field) -> u64 {
        self.0[offset..][..size].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn set(&mut self, Field(offset, size): Field, number: u64) {
        self.0[offset..][..size].copy_from_slice(&number.to_le_bytes()[..size]);
    }
}

fn read(mut file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    if offset.saturating_add(size) > file.metadata()?.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(size).read_to_end(&mut bytes).map(|_| bytes)
}

/// An open file, with its table of sections.
pub struct Elf<'a> {
    file: &'a File,
    header: Header,
    sections: Vec<Header>,
    names: Vec<u8>,
}

impl Elf<'_> {
    pub fn open(file: &File) -> io::Result<Elf<'_>> {
        let mut header = Header([0; HEADER_SIZE]);
        file.read_exact_at(&mut header.0, 0)?;
        let table = read(file, header.get(TABLE_OFFSET), header.get(SECTION_COUNT) * HEADER_SIZE as u64)?;
        let sections: Vec<_> = table.as_chunks().0.iter().copied().map(Header).collect();
        let names = sections.get(header.get(NAMES_INDEX) as usize);
        let names = names.ok_or_else(|| io::Error::other("the executable has no table of sections"))?;
        let names = read(file, names.get(OFFSET), names.get(SIZE))?;
        Ok(Elf { file, header, sections, names })
    }

    /// The contents of the section called `name`.
    pub fn section(&self, name: &str) -> io::Result<Vec<u8>> {
        let is_named = |section: &&Header| {
            let names = self.names.get(section.get(NAME) as usize..).unwrap_or_default();
            names.split(|&byte| byte == 0).next() == Some(name.as_bytes())
        };
        let section = self.sections.iter().find(is_named);
        let section = section.ok_or_else(|| io::Error::other(format!("it has no section {name}")))?;
        read(self.file, section.get(OFFSET), section.get(SIZE))
    }

    /// Appends sections that are not loaded into memory, and then a new table.
    pub fn add_sections(mut self, added: &mut [(&str, &mut dyn Read)]) -> io::Result<()> {
        for (name, contents) in added {
            let mut section = Header([0; HEADER_SIZE]);
            section.set(NAME, self.names.len() as u64);
            section.set(TYPE, PROGBITS);
            section.set(ALIGNMENT, 1);
            append(self.file, &mut section, contents)?;
            self.names.extend(name.bytes().chain([0]));
            self.sections.push(section);
        }
        append(self.file, &mut self.sections[self.header.get(NAMES_INDEX) as usize], &mut &self.names[..])?;
        let table_offset = self.file.stream_position()?.next_multiple_of(8);
        self.file.seek(SeekFrom::Start(table_offset))?;
        self.sections.iter().try_for_each(|section| self.file.write_all(&section.0))?;
        self.header.set(TABLE_OFFSET, table_offset);
        self.header.set(SECTION_COUNT, self.sections.len() as u64);
        self.file.write_all_at(&self.header.0, 0)
    }
}

fn append(mut file: &File, section: &mut Header, contents: &mut dyn Read) -> io::Result<()> {
    section.set(OFFSET, file.seek(SeekFrom::End(0))?);
    section.set(SIZE, io::copy(contents, &mut file)?);
    Ok(())
}
