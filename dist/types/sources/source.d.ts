export interface Content {
    readonly size: number;
    /** Absolute, where the content is a file on this machine. */
    readonly diskPath?: string;
    /** The range always lies within the file. Trouble with the source itself throws `CannotRun`. */
    read(start: number, length: number): Promise<Uint8Array>;
    /** In git: the file's path at the end of any links, and its `filter` by the `.gitattributes` of the same tree. */
    attributes?(): Promise<{
        path: string;
        filter: string;
        submodule?: string;
    }>;
}
/** What stands at a path. Links that lead somewhere are followed. */
export type Entry = ({
    readonly kind: 'file';
    readonly oid?: string;
} & Content) | {
    readonly kind: 'folder';
} | {
    readonly kind: 'absent';
} | {
    readonly kind: 'broken-link';
    readonly target: string;
    readonly why: 'dangling' | 'outside' | 'loop';
} | {
    readonly kind: 'unreadable';
    readonly cause: string;
    readonly isWithheld?: boolean;
};
export interface Listing {
    /** Everything that is not a folder or a link to one. */
    readonly files: readonly string[];
    readonly folders: readonly string[];
    /** Those of `folders` that are links. */
    readonly links?: readonly string[];
}
export interface LfsObject {
    readonly oid: string;
    readonly size: number;
}
export type LfsContents = Map<string, Content | 'missing'>;
/** A tree of files: the disk, the git index, a commit or a Hub repository. Paths are report paths. */
export interface Source {
    /** Empty when there is no such folder. */
    list(folder: string): Promise<Listing>;
    open(path: string): Promise<Entry>;
    /**
     * The content behind LFS pointers in `folder`, by oid, for those that can be had or that the server says it lacks.
     * `need` tells an index or config, which is read whole, from shards, of which only the header is.
     */
    openLfs?(folder: string, objects: readonly LfsObject[], need: 'whole' | 'header'): Promise<LfsContents>;
    /** In git a pointer is the file itself, so an LFS object at hand counts as real weights. */
    readonly isVersioned?: boolean;
    /** Each read of weights is a request that nobody asked for, so an entry of the lock takes its place. */
    readonly prefersLock?: boolean;
    /** The absolute folder where report paths start. */
    readonly cwd?: string;
    /** The report path with every link followed, which tells that two paths are one folder. */
    realPath?(path: string): Promise<string>;
    /** The same tree with no file withheld. No text that is read from it may reach an output. */
    readonly unrestricted?: Source;
    /** Throws `CannotRun` if something that was opened is gone. */
    checkUnchanged?(): void;
    close?(): void;
}
/** Whether the server has an object, or why that is not known. */
export type Presence = 'present' | 'missing' | {
    readonly unknown: string;
};
/** By oid, for the objects behind pointers in `folder`. */
export type FindObjects = (folder: string, objects: readonly LfsObject[]) => Promise<ReadonlyMap<string, Presence>>;
